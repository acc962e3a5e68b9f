import { CREDENTIAL_TABLE, type PrivateKind } from '../../protocol/private.ts';
import { isCommonWord, isOpaque, isPathOrUrl, kindOfName } from '../names.ts';
import { eachMatch, encodedSpanAt, matchAt, spanAt, startsWord, type Span } from '../span.ts';

/** Secrets that are known by what stands before them. */
export function findAssignments(text: string, found: Span[]): void {
  findNamed(text, found);
  findSchemes(text, found);
  findCurlLogins(text, found);
  findQueryValues(text, found);
  findConfigTables(text, found);
}

// The search starts at a telling part of the name, which is far rarer than `=` or `:`.
const NAME_END =
  /(?:token|secret|pass|key|credential|authorization|cookie|_pat|_pwd|_auth|_dsn|cf-ray|traceparent|(?:tion|stall|count|user|quest|race|org)[ _-]?id)[\w-]{0,40}/gi;
const NAME = /(?<=((?:(?:request|trace|account|API) )?[\w-]{1,100}))/iy;
const SEPARATOR = /\\{0,7}["']?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}| /y;
const QUOTED = /(\\{0,7}["'`])((?:(?!\1)[^\n]){1,4096})\1/y;
const BARE = /[^\s"'`\\&;,<>()[\]{}]+/y;
const COOKIES = /[\w.-]{1,100}=[^\r\n"'\\]*/y;

/** `API_KEY=…`, `"password": "…"`, `--token …`, `Cookie: …`, `request id: …` */
function findNamed(text: string, found: Span[]): void {
  eachMatch(NAME_END, text, () => {
    const separator = matchAt(SEPARATOR, text, NAME_END.lastIndex)?.[0];
    const name = separator && matchAt(NAME, text, NAME_END.lastIndex)?.[1];
    if (!name) return;
    const isRequestId = /request[ -]id$/i.test(name);
    if (separator === ' ' && !name.startsWith('--') && !isRequestId) return;
    const kind = isRequestId ? 'id' : kindOfName(name);
    if (kind !== 'secret' && kind !== 'id') return;
    const at = NAME_END.lastIndex + separator.length;
    const [, quote = '', quoted] = matchAt(QUOTED, text, at) ?? [];
    const value = quoted ?? matchAt(/cookie$/i.test(name) ? COOKIES : BARE, text, at)?.[0];
    if (value === undefined) return;
    const start = at + quote.length;
    const next = text[start + value.length] ?? '';
    if (isPrivate({ kind, name, separator, value, isQuoted: quoted !== undefined, next })) {
      found.push(spanAt(start, !quoted && value.endsWith('.') ? value.slice(0, -1) : value, kind));
    }
    if (!quoted) NAME_END.lastIndex = start + Math.max(0, value.length - 200);
  });
}

interface Assignment {
  kind: PrivateKind;
  name: string;
  separator: string;
  value: string;
  isQuoted: boolean;
  /** The character after the value. */
  next: string;
}

const EXPRESSION = /^(?:process|os|self|this|env|config|settings|options|args|req|ctx)\./;
const STAND_IN = /^[A-Z]{1,20}(?:_[A-Z]{1,20}){1,8}$|^[Yy]our[ _-]/;

/** Source code is full of `token = next()` and `password: string`, so the value has to look the part too. */
function isPrivate({ kind, name, separator, value, isQuoted, next }: Assignment): boolean {
  const isCode = next === '(' || next === '[' || (!isQuoted && EXPRESSION.test(value));
  if (isCode || value.length < 6 || /^[$%<{=-]|\$\{/.test(value) || isPathOrUrl(value)) return false;
  if (kind === 'id') return value.length >= 12 && isOpaque(value);
  if (/cookie$/i.test(name)) return value.includes('=');
  // Code does not write `NAME=value`, `--name value` or `X-Name: value`.
  const isOutsideCode = (separator === '=' && /[A-Z_]{3}$/.test(name)) || /^(?:--|x-)/i.test(name);
  // It does call many a constant `STORAGE_KEY`.
  const isAnyKey = name.endsWith('_KEY') && !kindOfName(name.toLowerCase());
  if (isAnyKey && !isOutsideCode) return value.length >= 24 && isOpaque(value);
  if (isOpaque(value)) return true;
  if (isCommonWord(value) || STAND_IN.test(value)) return false;
  if (isOutsideCode) return true;
  // People choose words for passwords.
  if (/passw|passphrase/i.test(name) && !/pass/i.test(value)) {
    return (
      isQuoted || (/^(?:=|: )$/.test(separator) && /^[a-z-]{8,64}$/.test(value) && /^[\n\r"']?$/.test(next))
    );
  }
  return isQuoted && value.length >= 16 && !value.includes(' ');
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

const CURL_LOGIN = /curl [^\n]{0,400}?(?<= )(?:-u|--user) ['"]?[\w.@-]{1,100}:([^\s'"\\]+)/g;

/** `curl -u name:password`. To other programs, such as Docker, `-u` gives a user and a group. */
function findCurlLogins(text: string, found: Span[]): void {
  eachMatch(CURL_LOGIN, text, ({ 0: whole, 1: password = '', index }) => {
    if (!/^[$<{]/.test(password))
      found.push(spanAt(index + whole.length - password.length, password, 'secret'));
  });
}

const QUERY_VALUE = /(?:[?&#]|&amp;|\\u0026)([\w.-]{1,60})=([\w.~%+/=:!*@-]+)/g;
/** In a URL these are secrets too: OAuth's one-time values, and signatures. */
const SECRET_IN_URL =
  /^(?:state|nonce|code|code_challenge|code_verifier|client_id|key|auth|jwt|session|sig|(?:x-\w+-)?signature)$/i;

function findQueryValues(text: string, found: Span[]): void {
  if (!text.includes('=')) return;
  eachMatch(QUERY_VALUE, text, ({ 0: whole, 1: name = '', 2: value = '', index }) => {
    const isSecret = SECRET_IN_URL.test(name)
      ? isOpaque(value) || (value.length >= 12 && !/^[a-z_]{1,20}$/.test(value))
      : kindOfName(name) === 'secret' && value.length >= 4 && !isCommonWord(value) && !value.startsWith('%s');
    const start = index + whole.length - value.length;
    if (isSecret) found.push(encodedSpanAt(start, /[.:!]$/.test(value) ? value.slice(0, -1) : value));
  });
}

const CONFIG_TABLE =
  /(?:mcp_servers|model_providers)\.[\w."-]{1,200} ?= ?(?:\{[^\n]{0,4096}\}|"[^"\n]*"?|'[^'\n]*'?|\S*)/g;
const CONFIG_PART = /([\w."-]{1,200}) ?= ?(?:(\{)|"([^"]*)"|'([^']*)'|([^\s,}[]+))|\}/g;

/** What `-c mcp_servers.calc.env.NAME="…"` and `-c mcp_servers.calc.http_headers={…}` set. */
function findConfigTables(text: string, found: Span[]): void {
  eachMatch(CONFIG_TABLE, text, ({ 0: setting, index }) => {
    const tables: string[] = [];
    eachMatch(
      CONFIG_PART,
      setting,
      ({ 0: part, 1: key, 2: opening, 3: double, 4: single, 5: bare, index: at }) => {
        const value = double ?? single ?? bare;
        if (key === undefined) tables.pop();
        else if (opening) tables.push(key);
        else if (value && CREDENTIAL_TABLE.test([...tables, key].join('.').slice(0, 400))) {
          found.push(
            spanAt(
              index + at + part.lastIndexOf(value, part.length - value.length - (bare ? 0 : 1)),
              value,
              'secret',
            ),
          );
        }
      },
    );
  });
}
