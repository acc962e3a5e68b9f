import { stripVTControlCharacters } from 'node:util';
import { compareRecordings } from '../../compare/compare.ts';
import { identityOf } from '../../compare/merge.ts';
import { drift, type Drift } from '../../compare/rules.ts';
import { TEMP } from '../../protocol/placeholders.ts';
import type { RecordedProcess, Recording } from '../../recording/format.ts';
import type { TapeRun } from '../../tapes/checked/run-folder.ts';
import { groupBy } from '../../wire/group.ts';
import { stringifyJson, type Json } from '../../wire/json.ts';
import { checkFinding } from '../rules.ts';
import { pairProcesses } from './pairs.ts';
import type { TestRun } from './run.ts';

/** A difference between two runs of the command. */
export interface Difference extends Drift {
  /** The tape that shows it, or the test where one tape serves several. */
  where: string;
  /** The process that shows it, on the newer side. */
  process?: RecordedProcess;
}

const TEMPORARY_PATH = new RegExp(`${TEMP}/[^\\s"]+`, 'g');

/** A tape's traffic as a recording. Its lines are numbered, so that a difference can be traced to its process. */
export function trafficOf({ file, processes, launches }: TapeRun): Recording {
  const hasSeveralTests = new Set(launches.map(({ test }) => test)).size > 1;
  let line = 0;
  return {
    path: file,
    processes: processes.map(({ meta, entries }, index) => ({
      meta: hasSeveralTests ? { ...meta, test: launches[index]?.test } : meta,
      line: ++line,
      entries: entries.map((entry) => ({ ...entry, line: ++line })),
    })),
  };
}

/** What differs between the controls and the runs: in every run, and not between two controls. Lines are left out. */
export function steadyDifferences([control, ...others]: TestRun[], runs: TestRun[]): Difference[] {
  const keyOf = (found: Difference) => `${found.where} ${identityOf(found)}`;
  const keysIn = (run: TestRun) => new Set(differencesOf(control!, run).map(keyOf));
  const [noise, repeats] = [others.map(keysIn), runs.slice(1).map(keysIn)];
  return differencesOf(control!, runs[0]!)
    .filter(
      (found) =>
        repeats.every((keys) => keys.has(keyOf(found))) && !noise.some((keys) => keys.has(keyOf(found))),
    )
    .map((found) => ({ ...found, line: undefined }));
}

function differencesOf(control: TestRun, run: TestRun): Difference[] {
  const partners = groupBy(run.tapes, ({ id }) => id);
  return control.tapes.flatMap((tape) => {
    const partner = partners.get(tape.id)?.shift();
    return partner ? compareTraffic(trafficOf(tape), trafficOf(partner)) : [];
  });
}

/** How one tape's traffic differs. Lines are those of `before`. */
export function compareTraffic(before: Recording, after: Recording): Difference[] {
  const pairs = pairProcesses(before.processes, after.processes);
  const place = (old: RecordedProcess) => ({
    recording: before.path,
    where: typeof old.meta.test === 'string' ? old.meta.test : before.path,
    process: pairs.get(old),
  });
  const failures = new Map(
    before.processes.flatMap((old) => {
      const failure = failureOf(old, pairs.get(old));
      return failure ? [[old, { ...failure, line: old.line, ...place(old) }] as const] : [];
    }),
  );
  const compared = before.processes.filter((old) => pairs.has(old) && failures.get(old)?.rule !== 'no-start');
  const found = compareRecordings(
    { ...before, processes: compared },
    { ...after, processes: compared.map((old) => pairs.get(old)!) },
  );
  const owners = new Map(compared.flatMap((old) => [old, ...old.entries].map(({ line }) => [line, old])));
  return [
    ...failures.values(),
    ...found
      .filter((difference) => !isTemporaryPath(difference))
      .flatMap((difference) => {
        const owner = owners.get(difference.line ?? 0) ?? compared[0]!;
        return difference.rule === 'exit-changed' && failures.has(owner)
          ? []
          : { ...difference, ...place(owner) };
      }),
  ];
}

/** A test's own temporary folder has another name in each run. */
function isTemporaryPath({ changes = [] }: Drift): boolean {
  const masked = (value: Json = null) => stringifyJson(value).replace(TEMPORARY_PATH, TEMP);
  return (
    changes.length > 0 &&
    changes.every(
      ({ before, after }) => before && after && before !== after && masked(before) === masked(after),
    )
  );
}

/** A process that is no longer started, or that now ends with an error. Only its stderr says why. */
function failureOf(before: RecordedProcess, after: RecordedProcess | undefined): Drift | undefined {
  const command = (before.meta.cmd ?? ['codex']).join(' ');
  if (!after)
    return drift('process-changed', command, { message: `the client no longer starts \`${command}\`` });
  const [exit] = notesOf(after, 'exit');
  if (!exit || exit === notesOf(before, 'exit')[0]) return undefined;

  const stderr = notesOf(after, 'stderr').map((line) => stripVTControlCharacters(String(line)).trim());
  const first = stderr.findIndex((line) => /^error\b/i.test(line));
  const said = (first < 0 ? stderr.slice(-1) : stderr.slice(first, first + 3)).filter(Boolean).join(' ');
  const hasStarted = after.entries.some(({ kind }) => kind === 'server');
  const message = `\`${command}\` exits with ${exit}${hasStarted ? '' : ' at its start'}${said && `: ${said}`}`;
  return { ...checkFinding(hasStarted ? 'run-failed' : 'no-start', { message }), subject: command };
}

function notesOf<Key extends 'exit' | 'stderr'>({ entries }: RecordedProcess, key: Key) {
  return entries.flatMap((entry) => (entry.kind === 'note' ? (entry.note[key] ?? []) : []));
}
