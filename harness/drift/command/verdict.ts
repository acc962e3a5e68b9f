import type { RunPlan } from '../../tapes/checked/run-folder.ts';
import type { Runner } from './runner.ts';

export type Verdict = 'passes' | 'flaky' | 'broken' | 'fails-on-control';

/** How many runs a break takes. Each failure of the control shows that the tests can fail by chance, and adds more. */
const FAILURES = { needed: 3, perFailureOfControl: 4 };
const PASSES_OF_CONTROL = 2;
/** Tests that sometimes pass are broken only if they mostly fail, and never do on the control. */
const INTERMITTENT = { failures: 4, beforePasses: 3, passesOfControl: 8 };

/**
 * Says whether the plan breaks the tests. Two runs of one plan come in a row, so that a test which fails every other
 * time cannot look like a difference between the two.
 */
export async function verdictOn(runner: Runner, plan: RunPlan, control: RunPlan): Promise<Verdict> {
  const [first = await runner.run(plan)] = runner.runsOf(plan);
  const sometimesPasses = () => verdictOnMixedRuns(runner, plan, control);
  // A second hang is quicker once the control has shown how long the tests take.
  if (!(await runner.alwaysFails(plan, first.hasHung ? 1 : 2))) return sometimesPasses();
  if (await runner.alwaysFails(control, 2))
    return (await runner.alwaysFails(plan, 2)) ? 'fails-on-control' : 'flaky';
  if (!(await runner.alwaysFails(plan, FAILURES.needed))) return sometimesPasses();

  if (runner.tally(control).passed.length < PASSES_OF_CONTROL) await runner.run(control);
  const needed = FAILURES.needed + FAILURES.perFailureOfControl * runner.tally(control).failed.length;
  return (await runner.alwaysFails(plan, needed)) ? 'broken' : sometimesPasses();
}

async function verdictOnMixedRuns(runner: Runner, plan: RunPlan, control: RunPlan): Promise<Verdict> {
  if (runner.tally(plan).failed.length === 0) return 'passes';
  for (;;) {
    const [own, ofControl] = [runner.tally(plan), runner.tally(control)];
    if (ofControl.failed.length > 0 || own.passed.length >= INTERMITTENT.beforePasses) return 'flaky';
    if (own.failed.length < INTERMITTENT.failures) await runner.run(plan);
    else if (ofControl.passed.length < INTERMITTENT.passesOfControl) await runner.run(control);
    else return 'broken';
  }
}
