import { TapeError } from '../../errors.ts';
import { anyOf } from '../../wire/regexp.ts';
import { some } from '../wording.ts';
import { lineageOf, type NumberedThread, type Row } from './row.ts';

export interface RowFilter {
  /** Whole parts of a method, such as `turn/start`, `item` or `requestApproval`. `*` fits anything. */
  method?: string[];
  /** A thread's number in the timeline, its id, or eight or more characters of the id. */
  thread?: string[];
}

/** The filters as they are written on the command line. It is empty when there are none. */
export function describeFilter({ method = [], thread = [] }: RowFilter): string {
  return [...method.map((it) => `--method ${it}`), ...thread.map((it) => `--thread ${it}`)].join(' ');
}

/**
 * The frames that fit both filters, each under the headings that came last before it. A thread includes its
 * sub-agents. After the last row, it throws if a filter fitted nothing.
 */
export function* filterRows(rows: Iterable<Row>, filter: RowFilter): Generator<Row> {
  if (!filter.method && !filter.thread) return yield* rows;
  const patterns = filter.method?.map(methodPattern);
  const methods = new Set<string>();
  const threads = new Set<NumberedThread>();
  let headings: Row[] = [];
  let hasFit = false;
  for (const row of rows) {
    const { kind, method, thread } = row;
    if (kind === 'process') headings = [row];
    else if (kind === 'step') headings = [...headings.filter((heading) => heading.kind === 'process'), row];
    else {
      if (method) methods.add(method);
      if (thread) threads.add(thread);
      if (patterns?.some((pattern) => pattern.test(method)) === false) continue;
      if (filter.thread?.some((name) => isWithin(thread, name)) === false) continue;
      hasFit = true;
      yield* headings.splice(0);
      yield row;
    }
  }
  const unused = describeFilter({
    method: filter.method?.filter(
      (_, index) => ![...methods].some((method) => patterns![index]!.test(method)),
    ),
    thread: filter.thread?.filter((name) => ![...threads].some((thread) => isWithin(thread, name))),
  });
  if (hasFit && unused === '') return;
  const hints = [
    filter.method && `The methods are: ${some([...methods].sort(), 60) || 'none'}.`,
    filter.thread &&
      `The threads are: ${
        some(
          [...threads].map(({ number, id }) => `${number} (${id})`),
          10,
        ) || 'none'
      }.`,
  ];
  throw new TapeError('usage', `no frame fits ${unused || describeFilter(filter)}`, {
    hint: hints.filter(Boolean).join('\n'),
  });
}

function methodPattern(pattern: string): RegExp {
  const parts = pattern.replace(/^\/|\/$/g, '').split('*');
  return new RegExp(`(^|/)${parts.map((part) => anyOf([part])).join('.*')}(/|$)`, 'i');
}

function isWithin(thread: NumberedThread | undefined, name: string): boolean {
  return lineageOf(thread).some(
    ({ id, number }) => name === id || name === String(number) || (name.length >= 8 && id.includes(name)),
  );
}
