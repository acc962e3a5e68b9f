import { worstFirst, type Change, type Finding } from '../findings.ts';
import { groupBy } from '../wire/group.ts';
import { fingerprint } from './normalise.ts';
import type { Drift } from './rules.ts';

const MAX_CHANGES = 20;

export function identityOf({ rule, subject, message }: Drift): string {
  return `${rule} ${subject ?? message}`;
}

/** Makes one finding of each change, however many frames and recordings show it. */
export function mergeFindings(drifts: Drift[]): Finding[] {
  return [...groupBy(drifts, identityOf).values()].map((group) => {
    const sorted = group.toSorted((a, b) => worstFirst(a, b) || steadyFirst(a, b));
    const [{ subject: _subject, ...first }, ...rest] = sorted as [Drift, ...Drift[]];
    if (rest.length === 0) return first;
    const also = rest.flatMap(({ recording, line, method, path, also = [] }) => [
      { recording, line, method, path },
      ...also,
    ]);
    return {
      ...first,
      changes: first.changes && distinctChanges(sorted),
      also: [...(first.also ?? []), ...also],
    };
  });
}

function steadyFirst(a: Drift, b: Drift): number {
  return Number(a.intermittent !== undefined) - Number(b.intermittent !== undefined);
}

function distinctChanges(group: Drift[]): Change[] {
  const changes = new Map<string, Change>();
  for (const change of group.flatMap((drift) => drift.changes ?? [])) {
    const key = fingerprint([change.before ?? null, change.after ?? null]);
    if (!changes.has(key)) changes.set(key, change);
    if (changes.size === MAX_CHANGES) break;
  }
  return [...changes.values()];
}
