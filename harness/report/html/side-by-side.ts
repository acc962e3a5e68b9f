import { diffArrays } from 'diff';
import { stringifyJson, type Json } from '../../wire/json.ts';
import { printable } from '../terminal.ts';
import { count } from '../wording.ts';
import { markup, type Markup } from './markup.ts';

const CONTEXT_LINES = 8;
// Diffing takes time in the square of the edits. Past this many, all of each side counts as changed.
const MAX_EDITS = 1000;

/** Rows of a two-column table: both values as JSON, equal lines level with each other. */
export function sideBySide(before: Json | undefined, after: Json | undefined): Markup[] {
  const [left, right] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(left, right, { comparator: isSameLine, maxEditLength: MAX_EDITS });
  if (!parts) return changedRows(left, right);
  return parts.flatMap(({ value, added, removed }, index) => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed) return changedRows(value, next?.added ? next.value : []);
    if (added) return previous?.removed ? [] : changedRows([], value);
    return equalRows(value);
  });
}

/** A text of several lines, such as a patch, is broken after each `\n`, so that it is compared line by line. */
function linesOf(value: Json | undefined): string[] {
  if (value === undefined) return [];
  return stringifyJson(value, 2)
    .replace(/\\.(?!",?$)/gm, (escape) => (escape === '\\n' ? `${escape}\n` : escape))
    .split('\n')
    .map(printable);
}

/** A field that only gained a comma, because another now follows it, has not changed. */
function isSameLine(a: string, b: string): boolean {
  return a === b || `${a},` === b || a === `${b},`;
}

function changedRows(left: string[], right: string[]): Markup[] {
  const cell = (line: string | undefined, side: string) =>
    line === undefined ? markup`<td class="absent"></td>` : markup`<td class="${side}">${line}</td>`;
  return Array.from(
    { length: Math.max(left.length, right.length) },
    (_, index) => markup`<tr>${cell(left[index], 'before')}${cell(right[index], 'after')}</tr>`,
  );
}

function equalRows(lines: string[]): Markup[] {
  const row = (line: string) => markup`<tr><td>${line}</td><td>${line}</td></tr>`;
  const hidden = lines.length - 2 * CONTEXT_LINES;
  if (hidden < 2) return lines.map(row);
  return [
    ...lines.slice(0, CONTEXT_LINES).map(row),
    markup`<tr><td colspan="2" class="gap label">${count(hidden, 'equal line')}</td></tr>`,
    ...lines.slice(-CONTEXT_LINES).map(row),
  ];
}
