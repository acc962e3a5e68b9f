import type { PrivateKind } from '../protocol/private.ts';
import type { Path } from '../wire/path.ts';
import { decodePercent } from './spellings.ts';

/** How a span was found. Where two cover the same text, the lower number wins. */
const BASES = {
  placeholder: 0,
  /** It fits a rule of the user's. */
  rule: 1,
  /** It says what it is, as a key with its vendor's prefix does. */
  credential: 2,
  /** It is this machine's, or was learnt elsewhere. */
  known: 3,
  /** It is a known user or host name, which may also be a word of the protocol. */
  word: 4,
  /** It fills a private field. */
  field: 5,
  /** It looks private. */
  guess: 6,
};
type Basis = keyof typeof BASES;

/** A private value, or a placeholder, at a place in a text. */
export interface Span {
  start: number;
  end: number;
  kind: PrivateKind;
  /** The value whatever its spelling. Equal values get one placeholder. */
  value: string;
  basis: Basis;
}

/** What stands in for a span that is spelt as `text`, or `undefined` to leave it. `path` is reused between calls. */
export type Substitute = (span: Span, text: string, path: Path) => string | undefined;

export function spanAt(start: number, value: string, kind: PrivateKind, basis: Basis = 'guess'): Span {
  return { start, end: start + value.length, kind, value, basis };
}

/** A secret inside a URL. */
export function encodedSpanAt(start: number, text: string): Span {
  return { ...spanAt(start, text, 'secret'), value: decodePercent(text) };
}

/** Calls back for each match. Unlike `matchAll` it does not copy the pattern, which dominates on short texts. */
export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray) => void): void {
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    if (match[0] === '') pattern.lastIndex++;
    else visit(match);
  }
}

/** The match of a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** A word also starts after `\n`, `%20` or a colour code. */
const WORD_START = /(?<![A-Za-z\d])|(?<=\\[nrt]|\\u[\da-f]{4}|%[\dA-Fa-f]{2}|\[[\d;]{0,16}m)/y;

export function startsWord(text: string, index: number): boolean {
  return matchAt(WORD_START, text, index) !== null;
}

/** Sorts spans and takes out their overlaps. The one that starts first, or else the longer one, is kept whole. */
export function disentangle(spans: Span[]): Span[] {
  if (spans.length < 2) return spans;
  spans.sort((a, b) => a.start - b.start || b.end - a.end || BASES[a.basis] - BASES[b.basis]);
  const kept: Span[] = [];
  let covered = 0;
  for (const span of spans) {
    if (span.end <= covered) continue;
    if (span.start >= covered) kept.push(span);
    else if (span.basis === 'placeholder') continue;
    else kept.push({ ...span, start: covered, kind: span.kind === 'path' ? 'secret' : span.kind });
    covered = span.end;
  }
  return kept;
}

export function replaceSpans(text: string, spans: Span[], substitute: Substitute, path: Path): string {
  let result = '';
  let copied = 0;
  for (const span of spans) {
    const replacement = substitute(span, text.slice(span.start, span.end), path);
    if (replacement === undefined) continue;
    result += text.slice(copied, span.start) + replacement;
    copied = span.end;
  }
  return result + text.slice(copied);
}
