import { isOpaque, isPasswordLike, isRandom } from '../looks.ts';
import { isPrivateSetting } from '../settings.ts';
import { eachMatch, encodedSpanAt, matchAt, spanAt, startsWord, type Span } from '../span.ts';

/** Secrets that have no name, and are known by their place in a URL, a header or a call. */
export function findLogins(text: string, found: Span[]): void {
  if (text.includes('@')) findUserAndPassword(text, found);
  findSchemes(text, found);
  findLoginCalls(text, found);
  if (!text.includes('=')) return;
  findQueryValues(text, found);
  findConfigTables(text, found);
}

/** A password that was not encoded may hold a `#` or a `/`, which a port and a path after the host must not be taken for. */
const IN_URL =
  /:(?:\\{0,2}\/){2}([\w.-]{0,64}:(?!\d{1,5}[/?#])[^\s/"'`<>\\]{1,256}|[^\s/\\?#"'`<>]{1,2048}|[\w.-]{0,64}:(?!\d{1,5}[/?#])[^\s"'`<>\\@]{1,256})@/g;
/** Go's `user:password@tcp(host)`, Oracle's `user/password@db`, and a URL that lacks its scheme. */
const WITHOUT_SCHEME = /@(?<=(?:^|[\s"'=(:])\w{1,64}[:/]([^\s"'`/:]{4,256})@)(?:(tcp\(|unix\()|[\w/(])/g;

/** The user and password in `https://user:password@host`, or a token in their place. */
function findUserAndPassword(text: string, found: Span[]): void {
  eachMatch(IN_URL, text, ({ 0: whole, 1: credentials = '', index }) => {
    const start = index + whole.length - credentials.length - 1;
    const [user = ''] = credentials.split(':', 1);
    const password = credentials.slice(user.length + 1);
    if (/[{}[\]]|:\$[A-Z_]+$|:%s$/.test(credentials) || (!password && user.length < 12)) return;
    if (user) found.push(encodedSpanAt(start, user));
    if (password) found.push(encodedSpanAt(start + user.length + 1, password));
  });
  eachMatch(WITHOUT_SCHEME, text, ({ 1: password = '', 2: transport, index }) => {
    if (transport ? !/^[$%{]/.test(password) : isRandom(password))
      found.push(spanAt(index - password.length, password, 'secret'));
  });
}

const SCHEME = /(?:[Bb]earer|BEARER|Basic|ation: [Tt]oken)(?: {1,4}|%20)([\w.~+/-]{6}[\w.~+/-]*={0,2})/g;
const AFTER_AUTHORIZATION = /(?<=authorization[\\"' :=]{1,12})/iy;

/** `Bearer …` and `Basic …`, which are also words of English. */
function findSchemes(text: string, found: Span[]): void {
  eachMatch(SCHEME, text, ({ 0: whole, 1: token = '', index }) => {
    const value = token.endsWith('.') ? token.slice(0, -1) : token;
    const isCredential = matchAt(AFTER_AUTHORIZATION, text, index)
      ? !/^(?:[A-Z_]{1,40}|[A-Za-z][a-z]{1,14})$/.test(value)
      : whole.startsWith('Basic')
        ? /^[ -~]{1,200}?:[ -~]{1,200}$/.test(Buffer.from(value.slice(0, 400), 'base64').toString('latin1'))
        : isOpaque(value) || value.length >= 24;
    if (isCredential && (whole.startsWith('ation') || startsWord(text, index)))
      found.push(spanAt(index + whole.length - token.length, value, 'secret'));
  });
}

/** A call that logs in, up to a literal that follows another argument: `ftp.login("ann", "…")`. */
const LOGIN_CALL =
  /(?:og[IiOo]n|ign_?[Ii]n|nnect|nnection|henticate|bind_s|mysqli| PDO)\((?=((?:[^(),\n]{1,200}, ?){1,5}[^(),\n]{1,200})\))/g;

function findLoginCalls(text: string, found: Span[]): void {
  eachMatch(LOGIN_CALL, text, ({ 0: call, 1: list = '', index }) => {
    eachMatch(/, ?["']([^"']+)["']/g, list, ({ 0: argument, 1: value = '', index: at }) => {
      const start = index + call.length + at + argument.length - value.length - 1;
      if (isRandom(value) || isPasswordLike(value)) found.push(spanAt(start, value, 'secret'));
    });
  });
}

/** In a URL these are secrets too: OAuth's one-time values, and signatures. */
const QUERY_VALUE =
  /(?:[?&#]|&amp;|\\u0026)(?:state|nonce|code|code_challenge|code_verifier|client_id|key|auth|jwt|session|sig|(?:x-\w{1,20}-)?signature)=([\w.~%+/=:!*@-]+)/gi;

function findQueryValues(text: string, found: Span[]): void {
  eachMatch(QUERY_VALUE, text, ({ 0: whole, 1: value = '', index }) => {
    if (isOpaque(value) || (value.length >= 12 && !/^[a-z_]{1,20}$/.test(value)))
      found.push(encodedSpanAt(index + whole.length - value.length, value.replace(/[.:!]$/, '')));
  });
}

const CONFIG_TABLE =
  /(?:mcp_servers|model_providers)\.[\w."-]{1,200} ?= ?(?:\{[^\n]{0,4096}\}|"[^"\n]*"?|'[^'\n]*'?|\S*)/g;
const CONFIG_PART = /([\w."-]{1,200}) ?= ?(?:(\{)|"([^"]*)"|'([^']*)'|([^\s,}[]+))|\}/g;

/** What `-c mcp_servers.calc.env.NAME="…"` and `-c mcp_servers.calc.http_headers={…}` set. */
function findConfigTables(text: string, found: Span[]): void {
  eachMatch(CONFIG_TABLE, text, ({ 0: setting, index }) => {
    const tables: string[] = [];
    eachMatch(CONFIG_PART, setting, (match) => {
      const { 0: part, 1: key, 2: opening, 3: double, 4: single, 5: bare, index: at } = match;
      const value = double ?? single ?? bare;
      if (key === undefined) tables.pop();
      else if (opening) tables.push(key);
      else if (value && isPrivateSetting([...tables, key].join('.'), value)) {
        found.push(spanAt(index + at + part.length - value.length - (bare ? 0 : 1), value, 'secret'));
      }
    });
  });
}
