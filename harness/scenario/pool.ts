import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';

/** Codex spends part of its start waiting, so one more than there are cores keeps them busy. */
export const JOBS = Math.min(availableParallelism() + 1, 8);

/** Maps in parallel, a few at a time. It waits for every job before it throws, so that each cleans up. */
export async function inParallel<T, R>(items: T[], job: (item: T) => Promise<R>): Promise<R[]> {
  const limit = pLimit(JOBS);
  const results = await Promise.allSettled(items.map((item) => limit(job, item)));
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}
