import { parseJson, stringifyJson } from '../../wire/json.ts';
import { printable, printableLines } from '../terminal.ts';
import { linesOfPatch } from '../timeline/patch.ts';
import {
  ARROWS,
  formatTime,
  labelOf,
  lineageOf,
  scopeHeading,
  type Row,
  type Source,
} from '../timeline/row.ts';
import { linkTo } from './address.ts';
import { element } from './element.ts';
import { lazyList, type LazyList } from './lazy-list.ts';
import { addExcerpt, markHits } from './search.ts';

/** More than this does not fit on one line of any screen. */
const MAX_SUMMARY = 500;

/** For each row that has been opened, the list of its lines. */
const opened = new WeakMap<HTMLDetailsElement, LazyList>();

/** All that a row shows, open or closed, without drawing it. */
export function* textsOf(row: Row): Generator<string> {
  const { line, t, kind, text, reply, patch, sources } = row;
  const whole = `${line} ${formatTime(t)} ${ARROWS[kind]} ${labelOf(row)} ${text}${reply ? ` ↳ ${reply.text}` : ''}`;
  yield whole;
  const escaped = printable(whole);
  if (escaped !== whole) yield escaped;
  if (patch) yield patch.diff;
  // Python writes é as \u00e9, which the page does not.
  for (const { json } of sources)
    yield json.includes('\\u') ? printable(stringifyJson(parseJson(json))) : json;
}

export function rowNode(row: Row, opensScope: boolean, pattern: RegExp | undefined): Node {
  const { line, t, kind, text, tone, reply } = row;
  const summary = element('summary', '', [
    link(line),
    element('span', 'time', [formatTime(t)]),
    element('span', 'arrow', [ARROWS[kind]]),
    element('span', 'what', [
      element('span', 'method', [printable(labelOf(row))]),
      element('span', 'text', [printable(text.slice(0, MAX_SUMMARY))]),
      element('span', `reply ${reply?.tone ?? ''}`, [
        reply ? `↳ ${printable(reply.text.slice(0, MAX_SUMMARY))}` : '',
      ]),
    ]),
  ]);
  addExcerpt(summary, pattern, textsOf(row));
  const details = element('details', `row ${kind} ${tone ?? ''}`, [markHits(summary, pattern)]);
  details.id = `R${line}`;
  details.addEventListener('toggle', () => openRow(row, details, pattern));
  const parts = opensScope ? [element('h2', 'scope', [printable(scopeHeading(row))]), details] : [details];
  const outer = element('div', '', parts);
  return lineageOf(row.thread?.parent).reduce((inner) => element('div', 'nested', [inner]), outer);
}

/** Draws what opens below a row: the whole text of a run of deltas, or a patch, and then each line of the file. */
export function openRow(row: Row, details: HTMLDetailsElement, pattern: RegExp | undefined): LazyList {
  let lines = opened.get(details);
  if (!lines) {
    const isOpen = row.sources.length <= 2 && !row.patch;
    lines = lazyList(row.sources, (source) => sourceNode(source, isOpen, pattern));
    const content = contentOf(row);
    details.append(element('div', 'body', [...(content ? [markHits(content, pattern)] : []), lines.element]));
    opened.set(details, lines);
  }
  return lines;
}

function contentOf({ deltas, text, patch }: Row): HTMLElement | undefined {
  if (deltas) return element('pre', 'stream', [printableLines(text).join('\n')]);
  if (!patch) return undefined;
  const lines = linesOfPatch(patch.diff).map((line) => element('span', line.kind, [`${line.text}\n`]));
  return element('pre', 'patch', lines);
}

function sourceNode({ line, json }: Source, open: boolean, pattern: RegExp | undefined): Node {
  const start = element('span', 'text', [printable(json.slice(0, MAX_SUMMARY))]);
  const whole = element('pre', '', [printableLines(stringifyJson(parseJson(json), 2)).join('\n')]);
  const details = element('details', 'source', [
    element('summary', '', [link(line), markHits(start, pattern)]),
    markHits(whole, pattern),
  ]);
  return Object.assign(details, { id: `L${line}`, open });
}

function link(line: number): HTMLElement {
  return Object.assign(element('a', 'line', [String(line)]), {
    href: linkTo(`L${line}`),
    title: 'Link to this line',
  });
}
