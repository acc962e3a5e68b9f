import { printable } from '../terminal.ts';
import { lineageOf, nameThread, withScopes, type Row } from '../timeline/row.ts';
import { count } from '../wording.ts';
import { connect, type Query } from './controls.ts';
import { byId } from './element.ts';
import { lazyList, type LazyList } from './lazy-list.ts';
import { openRow, rowNode, textsOf } from './row-node.ts';

const rows = JSON.parse(byId('rows', HTMLScriptElement).text) as Row[];
let shown: Row[] = [];
let pattern: RegExp | undefined;
let list: LazyList;

for (const method of [...new Set(rows.map((row) => row.method))].filter(Boolean).sort()) {
  byId('method', HTMLSelectElement).add(new Option(printable(method), method));
}
for (const thread of new Map(rows.map((row) => [row.thread?.id, row.thread])).values()) {
  if (thread) byId('thread', HTMLSelectElement).add(new Option(nameThread(thread), thread.id));
}

connect({
  filter(query) {
    shown = rows.filter((row) => fits(row, query));
    pattern = query.pattern;
    list = lazyList([...withScopes(shown)], ({ row, opensScope }) => rowNode(row, opensScope, pattern));
    byId('timeline', HTMLElement).replaceChildren(list.element);
    return { amount: `${linesIn(shown)} of ${count(linesIn(rows), 'line')}`, isEmpty: shown.length === 0 };
  },
  has: (id) => shown.some((row) => sourceIndex(row, id) !== -1),
  open(id) {
    const index = shown.findIndex((row) => sourceIndex(row, id) !== -1);
    const row = shown[index]!;
    list.draw(index);
    const details = byId(`R${row.line}`, HTMLDetailsElement);
    details.open = true;
    openRow(row, details, pattern).draw(sourceIndex(row, id));
    return byId(id, HTMLDetailsElement);
  },
});

function fits(row: Row, query: Query): boolean {
  return (
    query.allows('method', row.method) &&
    query.allows('thread', ...lineageOf(row.thread).map(({ id }) => id)) &&
    query.allows('kind', row.kind, row.tone, row.reply?.tone) &&
    (!query.pattern || holds(row, query.pattern))
  );
}

function holds(row: Row, wanted: RegExp): boolean {
  for (const text of textsOf(row)) if (wanted.test(text)) return true;
  return false;
}

function sourceIndex({ sources }: Row, id: string): number {
  return sources.findIndex(({ line }) => `L${line}` === id);
}

function linesIn(some: Row[]): number {
  return some.reduce((sum, { sources }) => sum + sources.length, 0);
}
