import type { Release } from '../../codex/release.ts';
import { withOutput } from '../../record/lost-output.ts';
import type { CheckContext } from '../context.ts';
import { judgeRun, type JudgedRun } from '../judge.ts';
import { drive, type Drive } from './drive.ts';
import type { Plan } from './plan.ts';
import { withRecordedLines } from './recorded-lines.ts';

/** Plays a plan once there is room for another Codex. With `last`, its last process runs on that release. */
export function runPlan(
  plan: Plan,
  { config, inTurn }: CheckContext,
  release: Release,
  last?: Release,
): Promise<Drive> {
  return inTurn(() => withOutput(() => drive(plan, { release, last, redact: config.redact })));
}

/** Makes a function that holds further runs of a plan against this one. Its findings point into the file at `path`. */
export function judgeAgainst(reference: Drive, plan: Plan, path: string): (run: Drive) => JudgedRun {
  const expected = withRecordedLines(reference.recording, plan, path);
  // Where the reference dials out too, that is the client's doing and not the release's.
  const dialled = new Set(reference.egress.map(({ message }) => message));
  return (run) => {
    const judged = judgeRun(expected, {
      ...run,
      egress: run.egress.filter(({ message }) => !dialled.has(message)),
    });
    // We are the client here. A probe's text is expected to change; its exit code is not.
    return {
      ...judged,
      findings: judged.findings.filter(({ rule }) => rule !== 'client-changed' && rule !== 'note-changed'),
    };
  };
}
