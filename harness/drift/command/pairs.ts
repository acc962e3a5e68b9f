import { fingerprint } from '../../compare/normalise.ts';
import { digestOf } from '../../tapes/digest.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import { stringAt } from '../../wire/json.ts';

/**
 * Gives each process of one run its partner in another: the one whose client sent the same requests for the longest.
 * Tests may run in any order or at once, and a failed one may start fewer processes.
 */
export function pairProcesses(
  before: RecordedProcess[],
  after: RecordedProcess[],
): Map<RecordedProcess, RecordedProcess> {
  // A recording does not say which test each of its processes is from.
  const namesTests = before.some(({ meta }) => meta.test !== undefined);
  const byPrefix = new Map<string, RecordedProcess[]>();
  for (const process of after.toReversed()) {
    for (const prefix of prefixesOf(process, namesTests))
      (byPrefix.get(prefix) ?? byPrefix.set(prefix, []).get(prefix)!).push(process);
  }
  const offers = before
    .flatMap((process) =>
      prefixesOf(process, namesTests).map((prefix, length) => ({ process, prefix, length })),
    )
    .sort((a, b) => b.length - a.length);

  const pairs = new Map<RecordedProcess, RecordedProcess>();
  const taken = new Set<RecordedProcess>();
  for (const { process, prefix } of offers) {
    const waiting = pairs.has(process) ? [] : (byPrefix.get(prefix) ?? []);
    while (taken.has(waiting.at(-1)!)) waiting.pop();
    const partner = waiting.pop();
    if (partner) taken.add(pairs.set(process, partner).get(process)!);
  }
  return pairs;
}

/** A digest of each start of the process's conversation: its arguments, its test, and then one request more each. */
function prefixesOf({ meta, entries }: RecordedProcess, namesTests: boolean): string[] {
  const requests = entries.flatMap((entry) =>
    entry.kind === 'client' && entry.frame.method !== undefined
      ? fingerprint([entry.frame.method, stringAt(entry.frame, 'params', 'input', 0, 'text') ?? null])
      : [],
  );
  let digest = '';
  return [
    ...(meta.cmd ?? []).map(fingerprint),
    namesTests ? fingerprint(meta.test) : '',
    ...requests,
    'end',
  ].map((part) => (digest = digestOf(digest + part)));
}
