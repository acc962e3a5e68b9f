import semver from 'semver';
import type { Release } from '../../codex/release.ts';
import { conversationOf } from '../../conversation/conversation.ts';
import type { Finding, Unchecked } from '../../findings.ts';
import type { RunPlan, TapeRun } from '../../tapes/checked/run-folder.ts';
import type { Difference } from './differences.ts';
import { explainFailure } from './explain.ts';
import { describeOutput } from './output.ts';
import type { TestRun } from './run.ts';
import type { Runner } from './runner.ts';
import { verdictOn } from './verdict.ts';

/**
 * Users carry their threads across an upgrade. Where a launch takes up the thread of an earlier one, the tests run
 * once more, with the older release behind the earlier launches. `passed` is a run on the release alone.
 */
export async function checkUpgrade(
  runner: Runner,
  from: Release,
  release: Release,
  passed: TestRun,
): Promise<{ findings: Finding[]; unchecked: Unchecked[] }> {
  const launches = passed.tapes
    .map((tape) => [tape.id, firstToResume(tape)] as const)
    .filter(([, index]) => index > 0);
  if (launches.length === 0 || !semver.lt(from.version, release.version))
    return { findings: [], unchecked: [] };
  const plan: RunPlan = { release, upgrade: { from, launches: Object.fromEntries(launches) } };
  const verdict = await verdictOn(runner, plan, { release });
  if (verdict === 'passes' || verdict === 'flaky') return { findings: [], unchecked: [] };

  // The tests may need the new release in their earlier launches too. That says nothing about old threads.
  const isLater = ({ process }: Difference) => process?.meta.codex === release.version;
  const explained =
    verdict === 'broken' ? await explainFailure(runner, plan, { release }, isLater) : undefined;
  if (explained?.cause && explained.cause.severity !== 'additive')
    return { findings: [explained.finding], unchecked: [] };
  const lines = describeOutput(runner.tally(plan).failed[0]!, [passed]);
  const reason = `threads that Codex ${from.version} made: the tests fail with them, but not for what ${release.version} does`;
  return { findings: [], unchecked: [{ reason: [reason, ...lines].join('\n'), substantial: false }] };
}

/** The first launch that uses a thread of one that has ended, or -1. */
function firstToResume({ processes, launches }: TapeRun): number {
  const earlier = new Set<string>();
  return processes.findIndex((process, index) => {
    const { messages, threads } = conversationOf(process);
    const resumes = messages.some(
      ({ entry, named }) => entry.kind === 'client' && named && earlier.has(named.id),
    );
    for (const id of threads.keys()) earlier.add(id);
    return resumes && !launches[index]?.overlaps;
  });
}
