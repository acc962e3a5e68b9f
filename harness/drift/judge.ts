import { compareRecordings } from '../compare/compare.ts';
import type { Drift } from '../compare/rules.ts';
import type { RecordResult } from '../record/stage.ts';
import type { Recording } from '../recording/format.ts';
import { respellFor } from '../redact/other-system.ts';
import { checkFinding } from './rules.ts';

/** A run that may have stopped early. */
export type Run = Pick<RecordResult, 'recording' | 'egress'> & { failure?: string };

/** What a run that stopped early cannot help showing. */
const CUT_SHORT = new Set([
  'client-changed',
  'frame-removed',
  'server-request-removed',
  'count-changed',
  'item-never-completes',
  'note-changed',
  'process-changed',
]);

export interface JudgedRun {
  findings: Drift[];
  /** Why it stopped early. Such a run says nothing about what it did not reach. */
  failure: string | undefined;
}

/** How a fresh run differs from the one it should repeat. Findings point into `expected`. */
export function judgeRun(expected: Recording, run: Run): JudgedRun {
  return { findings: differencesOf(expected, run), failure: run.failure };
}

function differencesOf(expected: Recording, { recording, egress, failure }: Run): Drift[] {
  const here = { recording: expected.path };
  const trapped = egress.map((found) => ({ ...found, ...here }));
  const differences = compareRecordings(respellFor(expected), recording);
  if (failure === undefined) return [...differences, ...trapped];

  const [cause = '', ...stderr] = failure.split('\n');
  const detail = stderr.join('\n') || undefined;
  const index = recording.processes.length - 1;
  const last = recording.processes[index];
  if (last && cause.startsWith('Codex') && !last.entries.some(({ kind }) => kind === 'server')) {
    const command = last.meta.cmd?.join(' ');
    const message = `\`${command}\` does not start: ${stderr.find((line) => line.trim() !== '') ?? cause}`;
    return [
      {
        ...checkFinding('no-start', { message, detail, line: expected.processes[index]?.line, ...here }),
        subject: command,
      },
    ];
  }

  const shown = differences.filter(({ rule }) => !CUT_SHORT.has(rule));
  const explained = cause.startsWith('Codex refused') && shown.some(({ rule }) => rule === 'request-refused');
  const failed = {
    ...checkFinding('run-failed', { message: cause, detail, ...here }),
    subject: expected.path,
  };
  return [...shown, ...(explained ? [] : [failed]), ...trapped];
}
