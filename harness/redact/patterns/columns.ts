import { isOpaque } from '../looks.ts';
import { matchAt, spanAt, type Span } from '../span.ts';

/** The cells of a heading before a name, and the sign that parts them. A heading holds only words. */
const CELLS_BEFORE = /(?<=(?:^|\n)([\w "]{0,60}(?:[,|\t][\w "]{0,60}){0,40}))/y;
const CELLS_AFTER = /[ "]{0,60}(?:[,|\t][\w "]{0,60}){0,40}(?=\r?\n)/y;
const ENDS_CELL = /[ "]{0,60}[,|\t\r\n]/y;
const ROW = /\r?\n([^\r\n]{1,4096})/y;
const RULE = /^[-+|:= ]+$/;

/** The values below a secret's name that heads a column, as in CSV, a Markdown table or what a database prints. */
export function findColumn(text: string, nameStart: number, nameEnd: number, found: Span[]): void {
  const after = matchAt(ENDS_CELL, text, nameEnd) && matchAt(CELLS_AFTER, text, nameEnd)?.[0];
  const before = typeof after === 'string' ? matchAt(CELLS_BEFORE, text, nameStart)?.[1] : undefined;
  if (before === undefined) return;
  const heading = before + text.slice(nameStart, nameEnd) + after;
  const separator = /[,|]|(?<=\w)\t/.exec(heading)?.[0];
  // A list in code goes on behind a comma.
  if (separator === undefined || /, ?$/.test(heading)) return;
  const [column, width] = [before.split(separator).length - 1, heading.split(separator).length];

  for (let row, end = nameEnd + after!.length; (row = matchAt(ROW, text, end)); end += row[0].length) {
    if (RULE.test(row[1]!)) continue;
    const cells = row[1]!.split(separator);
    if (cells.length !== width) return;
    const value = cells[column]!.trim().replace(/^"(.*)"$/, '$1');
    if (!isOpaque(value)) return;
    const cellStart = end + row[0].length - cells.slice(column).join(separator).length;
    found.push(spanAt(text.indexOf(value, cellStart), value, 'secret'));
  }
}
