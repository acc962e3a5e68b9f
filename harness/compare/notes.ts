import type { Severity } from '../findings.ts';
import type { Note, NoteEntry, RecordedProcess } from '../recording/format.ts';
import type { Json } from '../wire/json.ts';
import { formatPath } from '../wire/path.ts';
import { align } from './align.ts';
import type { FieldComparer } from './fields.ts';
import { fingerprint } from './normalise.ts';
import { drift, type Drift } from './rules.ts';

/** stderr holds timestamps, and lines that come or not with the load. */
const COMPARED = ['step', 'observed', 'stdout', 'stdin'];

/** Compares what is not a frame: how a process was started, what it printed and how it ended. */
export function compareNotes(
  before: RecordedProcess,
  after: RecordedProcess,
  fields: FieldComparer,
): Drift[] {
  const found: Drift[] = [];
  const command = (before.meta.cmd ?? ['codex']).join(' ');

  function report(
    rule: 'note-changed' | 'exit-changed',
    message: string,
    line: number,
    a?: Json,
    b?: Json,
    severity?: Severity,
  ): void {
    const changes = fields.differences(a, b).map((change) => ({ ...change, path: formatPath(change.path) }));
    if (changes.length > 0)
      found.push(drift(rule, message, { message, line, changes, path: changes[0]?.path, severity }));
  }

  if (before.meta.cmd && after.meta.cmd) {
    const start = ({ meta: { cmd, env_extra, cwd, claim } }: RecordedProcess) => ({
      cmd,
      env_extra,
      cwd,
      claim,
    });
    report('note-changed', `${command} was started differently`, before.line, start(before), start(after));
  }

  const pairs = align(notesOf(before), notesOf(after), ({ note }) => fingerprint(note), topicOf);
  for (const { before: a, after: b, moved } of pairs) {
    const topic = topicOf((a ?? b) as NoteEntry);
    const message = topic.startsWith('observed')
      ? `what the scenario ${topic} changed`
      : topic === 'step'
        ? "the scenario's headings changed"
        : `the ${topic} of ${command} changed`;
    report('note-changed', message, a?.line ?? before.line, a?.note ?? {}, moved ? {} : (b?.note ?? {}));
  }

  const [oldExit, newExit] = [exitOf(before), exitOf(after)];
  // Other tools do not always note the exit.
  if ((oldExit && newExit) || (before.meta.format && after.meta.format)) {
    const [was, is] = [oldExit?.note ?? {}, newExit?.note ?? {}];
    const message = `\`${command}\` now ends with ${describeExit(is)}, and not with ${describeExit(was)}`;
    report(
      'exit-changed',
      message,
      oldExit?.line ?? before.line,
      was,
      is,
      is.exit === 0 ? 'risky' : undefined,
    );
  }
  return found;
}

function notesOf({ entries }: RecordedProcess): NoteEntry[] {
  return entries
    .filter((entry) => entry.kind === 'note')
    .filter(({ note }) => COMPARED.some((key) => key in note));
}

function exitOf({ entries }: RecordedProcess): NoteEntry | undefined {
  return entries
    .filter((entry) => entry.kind === 'note')
    .findLast(({ note }) => 'exit' in note || 'signal' in note);
}

function describeExit({ exit, signal }: Note): string {
  return signal ?? (exit === undefined ? 'no exit' : `code ${exit}`);
}

function topicOf({ note }: NoteEntry): string {
  if (note.observed !== undefined) return `observed (${Object.keys(note.observed ?? {}).join(', ')})`;
  return COMPARED.find((key) => key in note) ?? '';
}
