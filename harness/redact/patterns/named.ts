import { isMasked } from '../../protocol/placeholders.ts';
import { isCommonWord, isOpaque, isPasswordLike, isPathOrUrl, isProse, isRandom, SCHEME } from '../looks.ts';
import { classOfName, toSnakeCase, type NameClass } from '../names.ts';
import { eachMatch, encodedSpanAt, matchAt, spanAt, type Span } from '../span.ts';
import { findColumn } from './columns.ts';
import { candidatesAfter, LONGEST_CANDIDATE, type Candidate } from './link.ts';
import { readBare } from './literal.ts';

// One rule finds a secret in any language or file format: a secret's name, then the first literal behind it that
// could be its value. The looser the tie between them, the more the literal has to look like a secret.

// The search starts at a telling part of the name, which is far rarer than `=` or `:`.
const NAME_END =
  /(?:token|sec(?:ret|urestring)|pass|pw|key|cred|auth|cookie|jwt|psk|salt|community|hmac|_pat|_pin|_dsn|cf-ray|traceparent|(?:tion|stall|count|user|quest|race|org)[ _-]?id)[\w-]{0,40}/gi;
/** The whole name, without an escape or a colour code before it. */
const NAME =
  /(?<=(?:\\[nrt]|\[[\d;]{0,16}[mK]|(?<![\w-]))((?:(?:request|trace|account|api|access|secret|private|license) )?[\w-]{1,100}?))/iy;
const COOKIES = /[\\"']{0,8}: {0,8}[\\"']{0,8}([\w.-]{1,100}=[^\r\n"'\\]*)/y;
/** The further words of a pass phrase, where a config file needs no quotes. */
const REST_OF_LINE = /(?: [\w!@$%^&*+-]{1,40}){1,12}(?=$|\r?\n| +#)/y;
/** The further lines of a key in a YAML block. */
const NEXT_LINE = /\r?\n[+-]? {1,40}([\w+/=-]{16,4096})(?=$|\r?\n)/y;
const AT_LINE_START = /(?<=(?:^|\n)[+-]?[ \t]{0,40}(?:- )?(?:[\w-]{1,40}(?<!self|this)\.){0,6})/y;
const LINE_END = /$|\r?\n|\\[nr]| +#/y;

/** How many words may stand between a name and its value. */
const MOST_WORDS = 4;

const classes = new Map<string, NameClass | undefined>();

/** `API_KEY=…`, `const apiKey: string = "…"`, `<password>…`, `--token …`, `request id: …` */
export function findNamedValues(text: string, found: Span[]): void {
  eachMatch(NAME_END, text, () => {
    const nameEnd = NAME_END.lastIndex;
    const name = nameEnd < text.length ? matchAt(NAME, text, nameEnd)?.[1] : undefined;
    const nameClass = name && cachedClassOf(name);
    if (!nameClass) return;
    if (/cookie$/i.test(name)) return findCookies(text, nameEnd, found);
    const isWeak = nameClass === 'key' || nameClass === 'id';
    if (!isWeak) findColumn(text, nameEnd - name.length, nameEnd, found);
    const isSetting = matchAt(AT_LINE_START, text, nameEnd - name.length) !== null;
    for (const candidate of candidatesAfter(text, name, nameEnd, isWeak ? 0 : MOST_WORDS)) {
      const literal = whole(text, candidate, isSetting && nameClass === 'password');
      if (literal.value !== '' && isMasked(literal.value)) return;
      const fillsLine = isSetting && matchAt(LINE_END, text, literal.next) !== null;
      if (!isSecret(literal, name, nameClass, fillsLine)) continue;
      const isInUrl = /[?&]/.test(text[nameEnd - name.length - 1] ?? '');
      const isCut = !literal.isQuoted && literal.next - candidate.start >= LONGEST_CANDIDATE;
      const { start, value } = isCut ? readBare(text, literal.start, literal.isInList) : literal;
      found.push(
        isInUrl ? encodedSpanAt(start, value) : spanAt(start, value, nameClass === 'id' ? 'id' : 'secret'),
      );
      NAME_END.lastIndex = Math.max(nameEnd, findNextLines(text, start + value.length, value, found));
      return;
    }
  });
}

function cachedClassOf(name: string): NameClass | undefined {
  if (classes.size > 10_000) classes.clear();
  if (!classes.has(name)) classes.set(name, classOfName(name));
  return classes.get(name);
}

function findCookies(text: string, at: number, found: Span[]): void {
  const { 0: all = '', 1: cookies } = matchAt(COOKIES, text, at) ?? [];
  NAME_END.lastIndex += all.length;
  if (cookies && cookies.length >= 6) found.push(spanAt(at + all.length - cookies.length, cookies, 'secret'));
}

/** The literal without a scheme such as `Bearer`, and with the further words of a pass phrase. */
function whole(text: string, literal: Candidate, mayBePhrase: boolean): Candidate {
  const { start, value, next, isQuoted, tie } = literal;
  const scheme = SCHEME.exec(value)?.[0].length ?? 0;
  if (scheme > 0) return { ...literal, start: start + scheme, value: value.slice(scheme) };
  if (isQuoted || tie !== 'assigned' || !mayBePhrase) return literal;
  const rest = matchAt(REST_OF_LINE, text, start + value.length)?.[0];
  return rest && !isProse(rest) ? { ...literal, value: value + rest, next: next + rest.length } : literal;
}

/** Gives the end of the last line that belongs to the value. */
function findNextLines(text: string, end: number, first: string, found: Span[]): number {
  for (let match; first.length >= 32 && (match = matchAt(NEXT_LINE, text, end));) {
    end += match[0].length;
    found.push(spanAt(end - match[1]!.length, match[1]!, 'secret'));
  }
  return end;
}

/** `$NAME`, `${…}`, `$(…)`, `{{…}}`, `%s`, `<…>`, a flag, and what follows a quote that in truth closed a string. */
const REFERENCE =
  /^\$(?:[A-Z][A-Z\d_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|\d)(?![\w!@#%^&*])|[$#]\{|\$\(|^\{(?![^{}[(\s]*\d[^{}\s]*\}$)|^%(?:\(|\w+%|[sdvq]\b)|^<.*>$|^--?[a-z][a-z-]*(?:=|$)|^\s|^[+,;)\]}.](?:\s|$|[+,;)\]}])|\s\+\s?$/;
/** `process.env.TOKEN`, `opts?.token`, `self->token`, `Token::Word`, `!token`, and a call. */
const EXPRESSION =
  /^[!*&@:]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)[A-Za-z_$][a-zA-Z_$]*\d?)+[!?]?(?:$|[([,;)])|^[\w$.]+[([].*[)\]]$|^[\w$.]+[([]$/;
/** A regular expression and a colour, which lexers and themes give to their tokens. */
const PATTERN = /\(\?[:P=!<]|\[(?:\^|\\|[a0A]-)|^#[\dA-Fa-f]{6}$/;
const STAND_IN = /^[A-Z]{1,20}(?:_[A-Z]{1,20}){1,8}$|^(?:[Yy]our|YOUR|[Ee]nter|[Ii]nsert)[ _-]|[_-]here$/;
/** Words that describe a value: types, states and the modes of a request. */
const DESCRIPTION =
  /^(?:str(?:ing)?|text|bytes|number|integer|bool(?:ean)?|object|array|varchar|any|include|same-origin|omit|hidden|empty|invalid|incorrect|wrong|correct|reset|manager|field|input|policy|strength|[a-z]+(?:ed|ing|ion|al|able))$/i;
const CLASS_NAME = /^_?(?:[A-Z][A-Za-z]*)?[a-zA-Z]{2}(?:Key|Token|Credentials)$/;
const NAME_WORD =
  /^(?:x|api|auth|access|refresh|id|new|old|current|confirm|client|user|key|token|secret|password|passwd|pass|pwd|credentials?)$/;

/** Source code is full of `token = next()` and `password: string`, so the literal has to look like a value. */
function isSecret(literal: Candidate, name: string, nameClass: NameClass, fillsLine: boolean): boolean {
  const { isQuoted, tie, distance } = literal;
  const value = literal.value.slice(0, LONGEST_CANDIDATE);
  if (value.length < 4 || REFERENCE.test(value) || PATTERN.test(value) || isPathOrUrl(value)) return false;
  if (!isQuoted && EXPRESSION.test(value) && !isRandom(value.split(/[([]/)[0]!)) return false;
  if (nameClass === 'id') return value.length >= 12 && isOpaque(value);
  if (/^[\w.+-]+@[\w-]+\.[a-z.]+$/.test(value)) return false;

  if (nameClass === 'key')
    return tie !== 'near' && value.length >= 12 && isRandom(value) && !/[/:].*[./:]/.test(value);
  if (tie === 'near') {
    if (isPasswordLike(value)) return isQuoted || distance <= 2;
    // A commit's id often follows a few words about a password.
    if (distance > 1 && /^(?:[\da-f]{7,12}|[\da-f]{40})$/.test(value)) return false;
    return nameClass === 'password' && !isQuoted && distance <= 1 && !/^[a-z]+\d$/.test(value)
      ? isOpaque(value)
      : isRandom(value);
  }
  if (CLASS_NAME.test(value)) return false;
  const isPlainEnough = nameClass !== 'vague' || tie === 'setting';
  const isChosen =
    isOpaque(value) && (isQuoted || tie === 'setting' || fillsLine || !/token|secret|key|pass/i.test(value));
  if (
    isRandom(value) ||
    (isQuoted && isPasswordLike(value)) ||
    (isChosen && (isPlainEnough || /^(?:token|pass|pwd?)$/i.test(name)))
  )
    return true;
  if (!isPlainEnough || !(isQuoted || tie === 'setting' || (fillsLine && /^[a-z\d -]{6,}$/.test(value))))
    return false;

  if (
    isCommonWord(value) ||
    isProse(value) ||
    STAND_IN.test(value.slice(value.indexOf('/') + 1)) ||
    DESCRIPTION.test(value)
  )
    return false;
  if (
    toSnakeCase(value)
      .split('_')
      .every((word) => NAME_WORD.test(word))
  )
    return false;
  if (/^[\d.]+$/.test(value)) return nameClass === 'password';
  return nameClass === 'password' || value.length >= (tie === 'setting' ? 5 : 8);
}
