import semver from 'semver';
import { identityOf } from '../../compare/merge.ts';
import type { Drift } from '../../compare/rules.ts';
import type { Recording } from '../../recording/format.ts';
import { confirm } from '../confirm.ts';
import type { CheckContext, Checked } from '../context.ts';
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
    const [onRelease, onControl, upgraded] = await Promise.all([
      runPlan(plan, context, release),
      runPlan(plan, context, baseline),
      runPlan(plan, context, baseline, release),
    ]);
    // The check of the whole recording reports a run that fails without any upgrade.
    if (onRelease.failure !== undefined || upgraded.recording.processes.length < plan.processes.length)
      continue;
    const judge = judgeAgainst(onRelease, plan, recording.path);
    const isNews = new Set(judgeAgainst(onControl, plan, recording.path)(upgraded).findings.map(identityOf));
    const firstLine = plan.processes.at(-1)!.recorded.line;
    const counts = (found: Drift) =>
      (found.line ?? firstLine) >= firstLine &&
      (FAILURES.has(found.rule) || (found.severity !== 'additive' && isNews.has(identityOf(found))));
    const judgeUpgrade = (run: typeof upgraded) => {
      const judged = judge(run);
      return { ...judged, findings: judged.findings.filter(counts) };
    };
    if (judgeUpgrade(upgraded).findings.length === 0) continue;

    const { findings } = await confirm({
      first: judgeUpgrade(upgraded),
      controlRuns: 1,
      runControl: async () => judge(await runPlan(plan, context, release)),
      runRelease: async () => judgeUpgrade(await runPlan(plan, context, baseline, release)),
    });
    checked.findings.push(
      ...findings.map((found): Drift => ({
        ...found,
        subject: `upgrade ${found.subject}`,
        message: `on a thread that Codex ${baseline.version} made, ${found.message}`,
        sides: ['new thread', 'old thread'],
      })),
    );
  }
  return checked;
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
