import { OUTPUT_FIELD, reportsOutput } from '../protocol/command-output.ts';
import { roleOf } from '../protocol/roles.ts';
import type { RecordedProcess, Recording } from '../recording/format.ts';
import { versionOf } from '../recording/version.ts';
import { stringifyJson } from '../wire/json.ts';
import { align } from './align.ts';
import { fingerprint } from './normalise.ts';
import { compareProcesses, SharedState } from './process.ts';
import { drift, type Drift } from './rules.ts';

/** Every difference between two recordings that is not timing, an id or the host. Lines are those of `before`. */
export function compareRecordings(before: Recording, after: Recording): Drift[] {
  const versions = [versionOf(before), versionOf(after)];
  const sides: [string, string] =
    versions[0] && versions[1] && versions[0] !== versions[1] ? [versions[0], versions[1]] : ['old', 'new'];
  const shared = new SharedState(askedForIn(before));
  const pairs = align(
    before.processes,
    after.processes,
    ({ meta }) => fingerprint(meta.cmd),
    () => 'any',
  );
  return pairs
    .flatMap(({ before: a, after: b }) => (a && b ? compareProcesses(a, b, shared) : unpaired(a, b)))
    .filter((found) => !isLostOutput(found, before, after))
    .map((found) => ({ ...found, recording: before.path, sides }));
}

/** Tells whether the client named a value anywhere: in a frame, an argument or its config. */
function askedForIn({ processes }: Recording): (value: string) => boolean {
  let sent: string | undefined;
  const sentBy = ({ meta, entries }: RecordedProcess) =>
    stringifyJson([meta, ...entries.flatMap((entry) => (entry.kind === 'client' ? [entry.frame] : []))]);
  return (value) => (sent ??= processes.map(sentBy).join()).includes(value);
}

/** A command's output is null on a side on which other commands have theirs. */
function isLostOutput({ method, path, changes }: Drift, before: Recording, after: Recording): boolean {
  const [change] = changes ?? [];
  if (!change || roleOf(method) === 'item-started' || !path?.endsWith(`.${OUTPUT_FIELD}`)) return false;
  if (change.before === null) return typeof change.after === 'string' && hasOutput(before);
  return change.after === null && hasOutput(after);
}

function hasOutput({ processes }: Recording): boolean {
  return processes.some(({ entries }) =>
    entries.some((entry) => entry.kind === 'server' && reportsOutput(entry.frame)),
  );
}

function unpaired(before?: RecordedProcess, after?: RecordedProcess): Drift {
  const command = ((before ?? after)?.meta.cmd ?? ['codex']).join(' ');
  const message = `the process \`${command}\` is ${before ? 'gone' : 'new'}`;
  return drift('process-changed', message, { message, line: before?.line });
}
