import { LOOPBACK_HOST, UUID } from '../protocol/ids.ts';
import { HOME, isMasked, TEMP } from '../protocol/placeholders.ts';
import type { PrivateKind } from '../protocol/private.ts';
import { findFolders } from './patterns/folders.ts';
import { findPlaceholders } from './placeholders.ts';
import { disentangle, eachMatch, matchAt, type Span } from './span.ts';
import { decodePercent, spellingsOf } from './spellings.ts';

/** A placeholder of a recorded text, and what a live text has in its place. */
export interface Filling {
  kind: PrivateKind;
  placeholder: string;
  value: string;
}

/** A part of a recorded text that a live text may spell differently. */
interface Hole {
  start: number;
  end: number;
  /** A `folder` and a `word` are not private. They vary between runs, and the caller judges them. */
  kind: PrivateKind | 'folder' | 'word';
}

/** Finds the private values in a live text. */
export type FindSpans = (text: string) => Span[];
/** The value that a placeholder has had so far. */
export type BoundValueOf = (placeholder: string) => string | undefined;

const ID_OR_PORT = new RegExp(String.raw`${UUID.source}|(?<=${LOOPBACK_HOST})\d{2,5}\b`, 'gi');
const PATH_SEGMENT = /[\\/]+([^\s\\/"'`<>|,;:()[\]{}]+)/y;
/** What may stand before the placeholder of a field that was hidden as a whole. */
const SCHEME = /^(?:(?:Bearer|Basic|Token) +)?$/i;
const FULL_NAME = /^(?:\p{Lu}[\p{L}'.-]{0,30} ){1,3}\p{Lu}[\p{L}'.-]{0,30}$/u;
const QUOTE = /["'`]/;
/** What a client sends when it has lost a value. */
const NO_VALUE = /^(?:undefined|null|None|nil|NaN|\[object Object\])$/;
/** How many ends are tried for one hole, and how many for a whole text beyond one for each hole. */
const TRIES = { hole: 16, text: 10_000 };

/**
 * Reads a recorded text as a template, and a live one as that template filled in. This needs no knowledge of what
 * was hidden, so the result is the same whichever variables are set. It gives the live text with the placeholders
 * put back, and what stood in their place.
 */
export function fillTemplate(
  recorded: string,
  live: string,
  find: FindSpans,
  boundValueOf?: BoundValueOf,
): { text: string; fillings: Filling[] } | undefined {
  const holes = holesOf(recorded);
  if (holes.every(({ kind }) => kind === 'folder' || kind === 'word')) return undefined;
  const found = new Map(find(live).map((span) => [span.start, span]));
  const starts = align(recorded, live, holes, found);
  if (!starts) return undefined;

  const fillings = new Map<string, Filling>();
  let text = recorded.slice(0, holes[0]!.start);
  for (const [index, { start, end, kind }] of holes.entries()) {
    const after = recorded.slice(end, holes[index + 1]?.start);
    const [from, to] = [starts[index]!, starts[index + 1]! - after.length];
    const [placeholder, value] = [recorded.slice(start, end), live.slice(from, to)];
    const isHidden = kind === 'path' ? isHome(found.get(from), to) : kind !== 'folder' && kind !== 'word';
    text += (isHidden ? placeholder : value) + after;
    if (!isHidden || value === placeholder) continue;
    const earlier = fillings.get(placeholder)?.value ?? boundValueOf?.(placeholder);
    if (earlier === undefined) fillings.set(placeholder, { kind: kind as PrivateKind, placeholder, value });
    else if (!isSameValue(earlier, value)) return undefined;
  }
  return { text, fillings: [...fillings.values()] };
}

/** The placeholders in a text, those of folders included. */
export function placeholdersIn(text: string): Span[] {
  const spans: Span[] = [];
  findPlaceholders(text, spans);
  findFolders(text, spans);
  // In `/home/redacted-user-1`, only the name is a placeholder.
  return disentangle(
    spans.filter(
      ({ basis, kind, value }) => basis === 'placeholder' && !(kind === 'path' && isMasked(value)),
    ),
  );
}

function holesOf(recorded: string): Hole[] {
  const placeholders = placeholdersIn(recorded);
  const holes = placeholders.flatMap(({ start, end, kind, value }, index): Hole[] => {
    if (kind !== 'path' || value.startsWith(HOME)) return [{ start, end, kind }];
    const segments = value === TEMP ? segmentsOf(recorded, end, placeholders[index + 1]) : [];
    return [{ start, end, kind: 'folder' }, ...segments];
  });
  eachMatch(ID_OR_PORT, recorded, ({ 0: { length }, index }) =>
    holes.push({ start: index, end: index + length, kind: 'word' }),
  );
  let covered = 0;
  return holes
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => start >= covered && (covered = end));
}

/** Any name below the temporary folder may have been made up by the run. One that holds a placeholder is left out. */
function segmentsOf(text: string, from: number, next: Span | undefined): Hole[] {
  const segments: Hole[] = [];
  for (let match, end = from; (match = matchAt(PATH_SEGMENT, text, end));) {
    end += match[0].length;
    const start = end - match[1]!.length;
    if (!next || next.start >= end || next.end <= start) segments.push({ start, end, kind: 'word' });
  }
  return segments;
}

/** Where each hole starts in the live text, followed by the length of that text. It searches depth first. */
function align(
  recorded: string,
  live: string,
  holes: Hole[],
  found: Map<number, Span>,
): number[] | undefined {
  const isWholeField =
    holes.length === 1 &&
    holes[0]!.end === recorded.length &&
    SCHEME.test(recorded.slice(0, holes[0]!.start));

  /** Each place at which the next hole could start, if this one starts at `from`. */
  function* nextStarts(index: number, from: number): Generator<number, undefined> {
    const { start, end, kind } = holes[index]!;
    const after = recorded.slice(end, holes[index + 1]?.start);
    const isLast = index === holes.length - 1;
    const quote = QUOTE.exec(recorded.slice(Math.max(0, start - 1), start))?.[0];
    const isQuoted = quote !== undefined && after.replace(/^\\+/, '').startsWith(quote);
    const border = isWholeField ? undefined : isQuoted ? new RegExp(`[\n${quote}]`) : /\s/;
    const leadsOn = (to: number) =>
      live.startsWith(after, to) && (!isLast || to + after.length === live.length);
    const sameEnd = live.startsWith(recorded.slice(start, end), from) ? from + end - start : undefined;
    for (const to of [sameEnd, found.get(from)?.end])
      if (to !== undefined && leadsOn(to)) yield to + after.length;

    let to = isLast ? Math.max(from, live.length - after.length - 1) : from;
    for (let tries = 0; tries < TRIES.hole && to < live.length; tries++) {
      if ((to = live.indexOf(after, to + 1)) === -1) return;
      if (leadsOn(to) && mayFill(kind, live.slice(from, to), border)) yield to + after.length;
    }
  }

  if (!live.startsWith(recorded.slice(0, holes[0]!.start))) return undefined;
  const starts = [holes[0]!.start];
  const choices = [nextStarts(0, starts[0]!)];
  for (let tries = TRIES.text + holes.length; tries > 0 && choices.length > 0; tries--) {
    const next = choices.at(-1)!.next().value;
    starts.length = choices.length;
    if (next === undefined) choices.pop();
    else if (starts.push(next) > holes.length) return starts;
    else choices.push(nextStarts(choices.length, next));
  }
  return undefined;
}

/**
 * Whether a value that nothing shows to be private could still be the one that was hidden. In running text it
 * ends at a `border`, which is white space or its closing quote, so that it never swallows the rest of a sentence.
 */
function mayFill(kind: Hole['kind'], value: string, border: RegExp | undefined): boolean {
  if (kind === 'folder' || kind === 'path') return !value.includes('\n');
  if (kind === 'word') return !/[\s\\/]/.test(value);
  if (NO_VALUE.test(value) || (kind === 'email' && !/@|%40/.test(value))) return false;
  return !border?.test(value) || (kind === 'user' && FULL_NAME.test(value));
}

function isHome(span: Span | undefined, end: number): boolean {
  return span?.kind === 'path' && span.end === end && span.basis !== 'placeholder' && span.value !== TEMP;
}

/** One value has one placeholder in all its spellings. */
function isSameValue(a: string, b: string): boolean {
  return (
    spellingsOf(a).includes(b) ||
    spellingsOf(b).includes(a) ||
    (/@|%40/.test(a) && decodePercent(a).toLowerCase() === decodePercent(b).toLowerCase())
  );
}
