import type { CapturedFrame } from './frames.ts';

const TIME_LABEL =
  /^_?(?:t|ts|at|time|timestamp|elapsed|offset|(?:received|sent|captured|recorded)_?at)?_?(?:ms|s|sec)?$/i;
const SEQUENCE_LABEL = /^(?:seq|sequence|index|n|i)$/i;

/** The time of each frame in seconds, if the capture gives one for all of them. */
export function timesOf(frames: CapturedFrame[]): number[] | undefined {
  const found = column(frames, TIME_LABEL, (value) =>
    typeof value === 'string' ? Date.parse(value) : Number(value),
  );
  if (!found) return undefined;
  const { name, numbers } = found;
  const perSecond = unitsPerSecond(name, numbers);
  return numbers.map((number) => number / perSecond);
}

export function sequenceOf(frames: CapturedFrame[]): number[] | undefined {
  return column(frames, SEQUENCE_LABEL, Number)?.numbers;
}

function column(frames: CapturedFrame[], names: RegExp, read: (value: unknown) => number) {
  return Object.keys(frames[0]?.labels ?? {})
    .filter((name) => names.test(name))
    .map((name) => ({ name, numbers: frames.map(({ labels }) => read(labels[name])) }))
    .find(({ numbers }) => numbers.every(Number.isFinite));
}

const YEAR_2001_IN_SECONDS = 1e9;

/** A date shows its unit by its size. A count from the start is in milliseconds if it says so or has no fractions. */
function unitsPerSecond(name: string, numbers: number[]): number {
  const ofDate = [1e9, 1e6, 1e3, 1].find((units) => numbers[0]! / units >= YEAR_2001_IN_SECONDS);
  return ofDate ?? (/ms$/i.test(name) || numbers.every(Number.isInteger) ? 1000 : 1);
}
