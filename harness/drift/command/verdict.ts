import type { RunPlan } from '../../tapes/checked/run-folder.ts';
import { hasFailed, type Runner } from './runner.ts';

export type Verdict = 'passes' | 'flaky' | 'broken' | 'fails-on-control';

/** How many runs a break takes. Each failure of the control shows that the tests can fail by chance, and adds more. */
const FAILURES = { needed: 3, perFailureOfControl: 4 };
const PASSES_OF_CONTROL = 2;

/** Runs the command until it has passed, or has failed often enough to be held against the control. */
async function failsRepeatedly(runner: Runner, plan: RunPlan): Promise<boolean> {
  const [first = await runner.run(plan)] = runner.runsOf(plan);
  // A second hang is quicker once the control has shown how long the tests take.
  return runner.alwaysFails(plan, first.hasHung ? 1 : 2);
}

/**
 * Says whether the plan breaks the tests. Two runs of one plan come in a row, so that a test which fails every other
 * time cannot look like a difference between the two.
 */
export async function verdictOn(runner: Runner, plan: RunPlan, control: RunPlan): Promise<Verdict> {
  if (!(await failsRepeatedly(runner, plan))) return runner.runsOf(plan).some(hasFailed) ? 'flaky' : 'passes';
  if (await runner.alwaysFails(control, 2))
    return (await runner.alwaysFails(plan, 2)) ? 'fails-on-control' : 'flaky';
  if (!(await runner.alwaysFails(plan, FAILURES.needed))) return 'flaky';

  const controls = runner.runsOf(control);
  if (controls.filter((run) => !hasFailed(run)).length < PASSES_OF_CONTROL) await runner.run(control);
  const needed = FAILURES.needed + FAILURES.perFailureOfControl * controls.filter(hasFailed).length;
  return (await runner.alwaysFails(plan, needed)) ? 'broken' : 'flaky';
}
