import type { Recording } from '../../recording/format.ts';
import { inParallel } from '../../scenario/pool.ts';
import { confirm } from '../confirm.ts';
import type { CheckContext, Checked } from '../context.ts';
import type { Action } from './actions.ts';
import type { Drive } from './drive.ts';
import { departures, gapsIn, mergeRepeats, unreachedTurns, unservedTurns } from './gaps.ts';
import { actionsIn, planOf, type Plan } from './plan.ts';
import { judgeAgainst, runPlan } from './runner.ts';

/**
 * Checks a recording that has no scenario. It is driven again on its own version (the control) and on the
 * release, and those runs are compared: they share the host, the account and the model, which the original
 * does not.
 */
export async function redrive(recording: Recording, context: CheckContext): Promise<Checked> {
  const { release } = context;
  const { path } = recording;
  const whole = planOf(recording);
  const unchecked = mergeRepeats(whole.skipped);
  const giveUp = (reason: string): Checked => ({
    findings: [],
    unchecked: [
      ...unchecked,
      ...(unchecked.some(({ substantial }) => substantial)
        ? []
        : [{ recording: path, reason, substantial: true }]),
    ],
  });
  if (whole.processes.length === 0) return giveUp('nothing in it can be run again');

  const baseline = await context.baselineOf(recording);
  const isControl = baseline.key === release.key;
  // The control seldom changes the plan, so the release's first runs do not wait for it.
  const releases = isControl ? [baseline] : [baseline, release, release];
  const early = await inParallel(releases, (which) => runPlan(whole, context, which));
  let plan = whole;
  let control = early.shift()!;
  // A run that gets stuck shows nothing of what follows, so a further departure may show in the next.
  for (let tries = 0; tries < MAX_REDUCTIONS; tries++) {
    const departed = departures(plan, control, path, baseline.version);
    if (departed.size === 0) break;
    unchecked.push(...departed.values());
    plan = without(plan, departed);
    control = await runPlan(plan, context, baseline);
  }
  if (control.failure !== undefined)
    return giveUp(`it does not run on Codex ${baseline.version}: ${control.failure}`);
  const hasSubstance = actionsIn(plan).some(
    ({ message: { role } }) => role !== 'handshake' && role !== 'confirms-handshake',
  );
  if (!hasSubstance && unchecked.length > 0 && !unchecked.some(({ substantial }) => substantial)) {
    unchecked.push({
      recording: path,
      reason: 'nothing of substance could be sent again',
      substantial: true,
    });
  }
  unchecked.push(...gapsIn(control, plan, recording, baseline.version, plan === whole));
  // Two runs of one binary can differ only by a race, so the control has shown all there is to check.
  if (isControl) return { findings: [], unchecked };

  const judge = judgeAgainst(control, plan, path);
  const runs: Drive[] = [];
  const { findings, tooRare, unconfirmed } = await confirm({
    controlRuns: 1,
    runControl: async () => judge(await runPlan(plan, context, baseline)),
    async runRelease() {
      const run = (plan === whole && early.shift()) || (await runPlan(plan, context, release));
      runs.push(run);
      return judge(run);
    },
  });
  unchecked.push(...tooRare);
  const complete = runs.find(({ failure }) => failure === undefined);
  if (complete)
    unchecked.push(
      ...unreachedTurns(complete, plan, path),
      ...unservedTurns(complete, path, release.version),
    );
  if (unconfirmed !== undefined) unchecked.push({ recording: path, reason: unconfirmed, substantial: true });
  return { findings, unchecked };
}

const MAX_REDUCTIONS = 3;

function without(plan: Plan, departed: Map<Action, unknown>): Plan {
  const processes = plan.processes.map((process) => ({
    ...process,
    actions: process.actions.filter((action) => !departed.has(action)),
  }));
  return { ...plan, processes };
}
