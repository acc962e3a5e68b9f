import type { Change, Finding, Place } from '../findings.ts';
import { stringifyJson, type Json } from '../wire/json.ts';

const ABSENT = '(absent)';

/** `1 finding`, `2 findings`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** `a, b and 5 more`. */
export function some(names: string[], limit: number): string {
  const rest = names.length - limit;
  return rest > 1 ? `${names.slice(0, limit).join(', ')} and ${rest} more` : names.join(', ');
}

/** As many names as fit in about `width` characters. */
export function namesWithin(names: string[], width: number): string {
  let limit = 1;
  while (limit < names.length && some(names, limit + 1).length <= width) limit++;
  return some(names, limit);
}

/** `file:line`, as editors and terminals link it. Empty for a place outside any recording. */
export function locationOf({ recording, line }: Place): string {
  if (recording === undefined) return '';
  return line ? `${recording}:${line}` : recording;
}

/** `file:line method path`, with the parts that the place has. */
export function describePlace(place: Place): string {
  return [locationOf(place), place.method, place.path].filter(Boolean).join(' ');
}

/** `id` of `result.items[0].id`, and `items` of `result.items[0]`. */
export function lastKeyOf(path: string): string {
  return /([\w$-]+)(?:"\])?(?:\[[\d*]*\])*$/.exec(path)?.[1] ?? path;
}

/** The first difference of a finding on one line, or no line where the message says it all. */
export function firstChangeOf({ changes = [], message }: Finding): string[] {
  const [first] = changes;
  if (!first) return [];
  const sides = excerpts(first, 40);
  if (changes.length === 1 && sides.every((side) => side === ABSENT || message.includes(side))) return [];
  const path = first.path && !message.includes(first.path) ? `${first.path}: ` : '';
  const rest = changes.length > 1 ? `, and ${count(changes.length - 1, 'more difference')}` : '';
  return [path + sides.join(' → ') + rest];
}

/** Both sides of a change as JSON of at most `width` characters, cut around where they first differ. */
export function excerpts({ before, after }: Change, width: number): [before: string, after: string] {
  const [a, b] = [valueText(before), valueText(after)];
  let differsAt = 0;
  while (differsAt < a.length && a[differsAt] === b[differsAt]) differsAt++;
  const lastStart = Math.max(a.length, b.length) - width;
  const start = Math.max(0, Math.min(differsAt - Math.floor(width / 3), lastStart));
  return [cut(a, width, start), cut(b, width, start)];
}

/** At most `width` characters from `start`, with `…` where something is left out. */
export function cut(text: string, width: number, start = 0): string {
  if (start === 0 && text.length <= width) return text;
  const head = start > 0 ? '…' : '';
  const tail = text.length > start + width ? '…' : '';
  const kept = text.slice(start + head.length, start + width - tail.length);
  return head + kept.replace(/^\p{Surrogate}|\p{Surrogate}$/gu, '') + tail;
}

function valueText(value: Json | undefined): string {
  return value === undefined ? ABSENT : stringifyJson(value);
}
