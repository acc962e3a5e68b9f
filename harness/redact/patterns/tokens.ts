import { USER_AGENT_HOST, type PrivateKind } from '../../protocol/private.ts';
import { isOpaque } from '../looks.ts';
import { eachMatch, matchAt, spanAt, startsWord, type Span } from '../span.ts';

// Every pattern here runs in linear time: what can fail is bounded, and what is unbounded cannot fail.
// Each starts with plain characters and looks back afterwards, since V8 skips ahead only to those.
// `x{16}x*` is written for `x{16,}`, which takes stack for each character.

/** Credentials and ids that say what they are. */
const PREFIXED: [PrivateKind, RegExp][] = [
  ['secret', /sk-[\w-]{16}[\w-]*/], // OpenAI, Anthropic
  ['secret', /rt_[\w-]{30,60}\.[\w-]{30}[\w-]*|sess-[A-Za-z\d]{40}[A-Za-z\d]*/], // a ChatGPT login
  ['secret', /[sr]k_(?:live|test)_\w{12}\w*|whsec_\w{16}\w*/], // Stripe
  ['secret', /gh[pousr]_\w{20}\w*|github_pat_\w{20}\w*|glpat-[\w-]{16}[\w-]*/],
  ['secret', /xox[abeprs]-[\w-]{10}[\w-]*|xapp-\d-[\w-]{10}[\w-]*/], // Slack
  ['secret', /A[KS]IA[A-Z\d]{16}(?![A-Za-z\d])/], // AWS
  ['secret', /AIza[\w-]{30}[\w-]*|ya29\.[\w-]{20}[\w-]*|GOCSPX-[\w-]{20}[\w-]*/], // Google
  ['secret', /(?:npm|hf|gsk|shpat|dop_v1|lin_api)_[A-Za-z\d]{30}[A-Za-z\d]*|pypi-AgE[\w-]{20}[\w-]*/],
  ['secret', /xai-[A-Za-z\d]{30}[A-Za-z\d]*|SG\.[\w-]{22}\.[\w-]{20}[\w-]*/],
  ['id', /(?:org|user)-[A-Za-z\d]{24}(?![\w-])|req_[\da-f]{24}[\da-f]*/], // in OpenAI's errors
];

const PREFIXED_TOKEN = new RegExp(PREFIXED.map(([, pattern]) => `(${pattern.source})`).join('|'), 'g');
const JWT = /eyJ[\w-]*(\.[\w-]{8}[\w-]*(?:\.[\w-]*)?)?/g;
const PRIVATE_KEY = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_END = /-----END [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/y;
const KEY_LINES = /(?:(?:\s|\\{1,4}[rn]){1,40}[\w+/=]{16,4096}){1,400}/y;
const WEBHOOK = /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks)\/([\w/-]{20}[\w/-]*)/g;

export function findTokens(text: string, found: Span[]): void {
  eachMatch(PREFIXED_TOKEN, text, (match) => {
    const { 0: token, index } = match;
    // `task-…` and `sk-loading-spinner-small` are not keys.
    if (!startsWord(text, index)) PREFIXED_TOKEN.lastIndex = index + Math.max(1, token.length - 200);
    else if (!/^sk(?:-[a-z]{1,12}){2,8}$/.test(token) || /^sk-(?:proj|ant|test|live)-/.test(token)) {
      const kind = PREFIXED[match.indexOf(token, 1) - 1]![0];
      found.push(spanAt(index, token, kind, isMistakable(token) ? 'guess' : 'credential'));
    }
  });
  eachMatch(JWT, text, ({ 0: token, 1: payload, index }) => {
    if (payload) found.push(spanAt(index, token, 'secret', 'credential'));
  });
  eachMatch(PRIVATE_KEY, text, ({ 0: header, index }) => {
    const end = endOfKey(text, index + header.length);
    if (end !== undefined) found.push(spanAt(index, text.slice(index, end), 'secret', 'credential'));
  });
  eachMatch(WEBHOOK, text, ({ 0: url, 1: path = '', index }) => {
    if (isOpaque(path)) found.push(spanAt(index + url.length - path.length, path, 'secret', 'credential'));
  });
  eachMatch(USER_AGENT_HOST, text, ({ 1: rest = '', 2: system = '', index }) => {
    found.push(spanAt(index - system.length, system + rest, 'platform', 'credential'));
  });
}

/** A vendor's sample, such as `sk-your-api-key-goes-here`, and a name in code, such as `ghp_request_handler_factory`. */
function isMistakable(token: string): boolean {
  return /example|x{8}/i.test(token) || /^(?:[a-z]{1,14}[_-]){2,12}[a-z]{1,14}$/.test(token);
}

/** A key runs to its footer or, where output was cut short, to its last line. Code that names the header has no body. */
function endOfKey(text: string, start: number): number | undefined {
  const next = text.indexOf('-----', start);
  const footer = next === -1 ? null : matchAt(KEY_END, text, next);
  if (footer && /[A-Za-z\d+/=]{16}/.test(text.slice(start, next))) return next + footer[0].length;
  const lines = matchAt(KEY_LINES, text, start);
  return lines ? start + lines[0].length : undefined;
}
