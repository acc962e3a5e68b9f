import semver from 'semver';
import type { Release } from '../../codex/release.ts';
import { identityOf } from '../../compare/merge.ts';
import type { Recording } from '../../recording/format.ts';
import { inParallel } from '../../scenario/pool.ts';
import { confirm, type Confirmed } from '../confirm.ts';
import type { CheckContext, Checked } from '../context.ts';
import type { JudgedRun } from '../judge.ts';
import type { Drive } from './drive.ts';
import { planOf, type Plan } from './plan.ts';
import { judgeAgainst, runPlan } from './runner.ts';

/** These are findings even if the old release behaves in the same way, since the recording shows that it need not. */
const FAILURES = new Set(['request-refused', 'response-missing', 'error-added', 'no-start', 'run-failed']);

/**
 * Users carry their threads across an upgrade. Where a process takes up an earlier one's thread, the earlier ones
 * run on the control and that one on the release. What then differs from a run on the release alone is due to the
 * thread's age.
 */
export async function checkUpgrade(recording: Recording, context: CheckContext): Promise<Checked> {
  const { release } = context;
  const checked: Checked = { findings: [], unchecked: [] };
  const plans = recording.processes.length > 1 ? upgradePlans(planOf(recording)) : [];
  if (plans.length === 0) return checked;
  const baseline = await context.baselineOf(recording);
  if (baseline.key === release.key || semver.gt(baseline.version, release.version)) return checked;

  for (const plan of plans) {
    const { findings, tooRare = [], unconfirmed } = await tryUpgrade(plan, recording.path, baseline, context);
    const oldThread = `a thread that Codex ${baseline.version} made`;
    for (const found of findings) {
      const subject = `upgrade ${found.subject ?? found.message}`;
      const message = `on ${oldThread}, ${found.message}`;
      checked.findings.push({ ...found, subject, message, sides: ['new thread', 'old thread'] });
    }
    checked.unchecked.push(...tooRare);
    if (unconfirmed === undefined) continue;
    const { line } = plan.processes.at(-1)!.recorded;
    const reason = `not tried on ${oldThread}: ${unconfirmed}`;
    // The check of the whole recording says whether the failure itself matters.
    checked.unchecked.push({ recording: recording.path, line, reason, substantial: false });
  }
  return checked;
}

async function tryUpgrade(
  plan: Plan,
  path: string,
  baseline: Release,
  context: CheckContext,
): Promise<Partial<Confirmed> & Pick<Confirmed, 'findings'>> {
  const { release } = context;
  const runOnRelease = () => runPlan(plan, context, release);
  const runUpgrade = () => runPlan(plan, context, baseline, release);
  const [onRelease, upgraded] = (await inParallel([runOnRelease, runUpgrade], (run) => run())) as [
    Drive,
    Drive,
  ];
  const stoppedEarly = upgraded.recording.processes.length < plan.processes.length;
  const unconfirmed = onRelease.failure ?? (stoppedEarly ? upgraded.failure : undefined);
  if (unconfirmed !== undefined) return { findings: [], unconfirmed };

  const judge = judgeAgainst(onRelease, plan, path);
  const firstLine = plan.processes.at(-1)!.recorded.line;
  const inLastProcess = (run: Drive) =>
    judge(run).findings.filter(
      ({ line = firstLine, severity }) => line >= firstLine && severity !== 'additive',
    );
  if (inLastProcess(upgraded).length === 0) return { findings: [] };

  // An old thread may keep its old values. Only what neither release does by itself is news.
  const onBaseline = await runPlan(plan, context, baseline);
  const news = new Set(judgeAgainst(onBaseline, plan, path)(upgraded).findings.map(identityOf));
  const judgeUpgrade = (run: Drive): JudgedRun => ({
    findings: inLastProcess(run).filter((found) => FAILURES.has(found.rule) || news.has(identityOf(found))),
    failure: run.failure,
  });
  const first = judgeUpgrade(upgraded);
  if (first.findings.length === 0) return { findings: [] };
  return confirm({
    first,
    controlRuns: 1,
    runControl: async () => judge(await runOnRelease()),
    runRelease: async () => judgeUpgrade(await runUpgrade()),
  });
}

/** The plan up to each process that uses an earlier one's thread. Of those that ask the same of it, one is enough. */
function upgradePlans(plan: Plan): Plan[] {
  const opened = new Set<string>();
  const plans = new Map<string, Plan>();
  for (const [index, { actions }] of plan.processes.entries()) {
    const messages = actions.map(({ message }) => message);
    const methods = messages.filter(({ named }) => named && opened.has(named.id)).map(({ method }) => method);
    const key = [...new Set(methods)].join();
    if (key !== '' && !plans.has(key))
      plans.set(key, { ...plan, processes: plan.processes.slice(0, index + 1) });
    for (const message of messages) if (message.opened) opened.add(message.opened.id);
  }
  return [...plans.values()];
}
