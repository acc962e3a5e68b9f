import { printable, printableLines, type Colors } from '../terminal.ts';
import type { Columns } from './columns.ts';
import { linesOfPatch } from './patch.ts';
import { ARROWS, formatTime, labelOf, lineageOf, scopeHeading, withScopes, type Row } from './row.ts';

export interface TimelineStyle {
  colors: Colors;
  columns: Columns;
  width: number;
  /** Wraps every text and cuts none. */
  full?: boolean;
}

type Paint = (text: string) => string;

/** Errors and approvals stand out without colour too. */
const MARKS = { error: '!', approval: '?' } as const;
const TONE_COLORS = { error: 'red', approval: 'yellow' } as const;
/** The lines that a text may take below its row, where it is what the reader came for. */
const MAX_LINES = 30;
const MIN_WIDTH = 40;
const PATCH_COLORS = { file: 'bold', hunk: 'cyan', added: 'green', removed: 'red', context: 'dim' } as const;
/** The width of the line number, the time and the mark, which the text below a row leaves free. */
const TEXT_INDENT = 18;

/** The timeline for a terminal, a row at a time. */
export function* formatRows(rows: Iterable<Row>, options: TimelineStyle): Generator<string> {
  const style = { ...options, width: Math.max(MIN_WIDTH, options.width) };
  const { colors, columns, width } = style;
  let gap = '';
  for (const { row, opensScope } of withScopes(rows)) {
    const indent = '  '.repeat(lineageOf(row.thread?.parent).length);
    if (opensScope)
      yield `${colors.dim(columns.clip(`${indent}── ${printable(scopeHeading(row))}`, width))}\n`;
    if (row.kind === 'process' || row.kind === 'step') {
      const lines = columns.wrap(`${ARROWS[row.kind]} ${printable(row.text)}`, width);
      yield `${gap}${lines.map(colors.bold).join('\n')}\n`;
    } else {
      const { kind, reply, patch, tone } = row;
      const label = printable(labelOf(row));
      yield formatLine(row, `${indent}${ARROWS[kind]}${label && ' '}${label}`, style);
      if (patch && (patch.isNew || style.full)) yield formatPatch(patch.diff, style);
      if (reply) yield formatLine({ ...reply, tone: reply.tone ?? tone }, `${indent}  ↳`, style);
    }
    gap = '\n';
  }
}

type Line = Pick<Row, 'line' | 't' | 'text' | 'tone'> & Partial<Pick<Row, 'kind' | 'deltas'>>;

function formatLine(row: Line, name: string, style: TimelineStyle): string {
  const { line, t, text, tone, kind, deltas } = row;
  const { colors, columns, width, full } = style;
  const gutter = `${String(line || '').padStart(5)} ${formatTime(t).padStart(7)} `;
  const room = width - gutter.length - 2;
  const paint: Paint = tone ? colors[TONE_COLORS[tone]] : kind === 'client' ? colors.cyan : String;
  const paintText: Paint = tone ? paint : deltas || kind === 'client' ? String : colors.dim;
  const label = columns.clip(name, room);
  const head = `${colors.dim(gutter)}${paint(`${tone ? MARKS[tone] : ' '} ${label}`)}`;
  if (text === '') return `${head}\n`;

  const start = printable(text.slice(0, 4 * width));
  const whole = `${label} ${start}`;
  const clipped = columns.clip(whole, room);
  const deservesRoom = full || deltas || tone || kind === 'client';
  if (deservesRoom && (clipped !== whole || text.includes('\n'))) {
    const indent = ' '.repeat(gutter.length + 4);
    const lines = textLines(text, room - 4, style).map(
      (part) => `${indent}${colors.dim('│')} ${paintText(part)}\n`,
    );
    return `${head}\n${lines.join('')}`;
  }
  return `${head}${paintText(clipped.slice(label.length))}\n`;
}

function formatPatch(diff: string, { colors, columns, width, full }: TimelineStyle): string {
  const lines = linesOfPatch(diff);
  if (!full && lines.length > MAX_LINES) {
    lines.splice(MAX_LINES - 1, Infinity, {
      kind: 'context',
      text: `… ${lines.length} lines in all: add --full`,
    });
  }
  const room = width - TEXT_INDENT - 2;
  return lines
    .flatMap(({ kind, text }) =>
      (full ? columns.wrap(text, room) : [columns.clip(text, room)]).map(colors[PATCH_COLORS[kind]]),
    )
    .map((line) => `${' '.repeat(TEXT_INDENT)}${colors.dim('│')} ${line}\n`)
    .join('');
}

function textLines(text: string, width: number, { columns, full }: TimelineStyle): string[] {
  const shown = full ? text : text.slice(0, MAX_LINES * width);
  const lines = printableLines(shown.trimEnd()).flatMap((line) => columns.wrap(line, width));
  if (full || (shown === text && lines.length <= MAX_LINES)) return lines;
  return [
    ...lines.slice(0, MAX_LINES - 1),
    columns.clip(`… ${text.length} characters in all: add --full`, width),
  ];
}
