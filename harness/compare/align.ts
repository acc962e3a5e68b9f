import { diffArrays } from 'diff';
import { groupBy } from '../wire/group.ts';

/** Two elements that stand for each other, or one that has no counterpart. */
export interface Aligned<T> {
  before?: T;
  after?: T;
  /** Both exist, but not in the same place among the others. */
  moved?: boolean;
}

/** Myers' algorithm is quadratic in the number of edits. Past this many, elements are paired by key alone. */
const MAX_EDITS = 300;

/**
 * Pairs two lists: first the longest common run of equal keys, then what is left by the same key, and then by
 * each looser one. The result is in the order of `before`, and ends with what only `after` has.
 */
export function align<T>(
  before: T[],
  after: T[],
  key: (item: T) => string,
  ...looser: ((item: T) => string)[]
): Aligned<T>[] {
  const result = before.map((item): Aligned<T> => ({ before: item }));
  const [oldKeys, newKeys] = [before.map(key), after.map(key)];
  const kept = new Uint8Array(after.length);
  for (const [i, j] of commonRun(oldKeys, newKeys) ?? longestRisingRun(oldKeys, newKeys)) {
    result[i]!.after = after[j];
    kept[j] = 1;
  }

  let lost = result.filter((pair) => pair.after === undefined);
  let extra = after.filter((_, index) => !kept[index]);
  for (const keyOf of [key, ...looser]) {
    if (lost.length === 0 || extra.length === 0) break;
    const waiting = groupBy(lost.toReversed(), (pair) => keyOf(pair.before as T));
    extra = extra.filter((item) => {
      const pair = waiting.get(keyOf(item))?.pop();
      if (pair) Object.assign(pair, { after: item, moved: keyOf === key });
      return !pair;
    });
    lost = lost.filter((pair) => pair.after === undefined);
  }
  return [...result, ...extra.map((item) => ({ after: item }))];
}

/** The indexes, on both sides, of keys that stand in the same order. */
type Run = [before: number, after: number][];

function commonRun(before: string[], after: string[]): Run | undefined {
  const changes = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (!changes) return undefined;
  const run: Run = [];
  let i = 0;
  let j = 0;
  for (const { added, removed, count } of changes) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let n = 0; n < count; n++) run.push([i++, j++]);
  }
  return run;
}

/**
 * Pairs the n-th occurrence of each key on one side with the n-th on the other, and keeps the most pairs that
 * are in order. This takes n log n steps however different the lists are.
 */
function longestRisingRun(before: string[], after: string[]): Run {
  const places = groupBy([...after.keys()].reverse(), (index) => after[index]!);
  interface Link {
    pair: Run[number];
    previous: Link | undefined;
  }
  // `ends[n]` is the rising run of length n + 1 that ends lowest.
  const ends: Link[] = [];
  for (const [i, key] of before.entries()) {
    const j = places.get(key)?.pop();
    if (j === undefined) continue;
    let low = 0;
    for (let high = ends.length; low < high;) {
      const middle = (low + high) >> 1;
      if (ends[middle]!.pair[1] < j) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair: [i, j], previous: ends[low - 1] };
  }
  const run: Run = [];
  for (let link = ends.at(-1); link; link = link.previous) run.push(link.pair);
  return run;
}
