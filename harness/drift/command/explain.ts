import { identityOf, mergeFindings } from '../../compare/merge.ts';
import { codeOf, messageOf } from '../../errors.ts';
import type { Release } from '../../codex/release.ts';
import type { Finding, Unchecked } from '../../findings.ts';
import { count, firstChangeOf, some } from '../../report/wording.ts';
import { schemaDrift } from '../../schema/drift.ts';
import type { RunPlan } from '../../tapes/checked/run-folder.ts';
import { rankCauses } from './cause.ts';
import { steadyDifferences, trafficOf, type Difference } from './differences.ts';
import { describeOutput, ownLines } from './output.ts';
import { commandFinding } from './rules.ts';
import type { TestRun } from './run.ts';
import { labelOf, type Runner } from './runner.ts';

const COMPARED_RUNS = 3;
const SHOWN_TAPES = 3;

/** The finding for tests that the plan breaks, and what else differs from the control's traffic. */
export async function explainFailure(
  runner: Runner,
  plan: RunPlan,
  control: RunPlan,
  counts: (difference: Difference) => boolean = () => true,
): Promise<{ finding: Finding; cause?: Difference; others: Difference[] }> {
  const [runs, controls] = [runner.runsOf(plan), runner.runsOf(control)];
  const [failures, passed] = [runner.tally(plan).failed, runner.tally(control).passed];
  const failed = failures[0]!;
  const inTraffic = steadyDifferences(passed.slice(0, COMPARED_RUNS), failures.slice(0, COMPARED_RUNS));
  const differences = (await withSchemaChanges(inTraffic, control.release, plan.release, passed[0]!)).filter(
    counts,
  );
  const { causes, tapes } = rankCauses(differences, ownLines(failed, passed), failed.hasHung);
  const [cause, next] = causes;

  const [here, there] = plan.upgrade
    ? [`with threads that Codex ${plan.upgrade.from.version} made`, 'with new ones']
    : [`on Codex ${labelOf(plan.release)}`, `on ${labelOf(control.release)}`];
  const finding = commandFinding('tests-fail', {
    message:
      `\`${runner.commandLine}\` failed ${failures.length} of ${count(runs.length, 'run')} ${here}, ` +
      `and passed ${passed.length} of ${controls.length} ${there}`,
    method: cause?.method,
    frames: cause?.frames,
    sides: cause?.sides,
    detail: [
      tapes.length > 0
        ? `Traffic changed in: ${some(tapes, SHOWN_TAPES)}`
        : 'The traffic shows no difference.',
      ...(cause ? [`Likeliest cause: ${describe(cause)}`] : []),
      ...(next && next.severity !== 'additive' ? [`Next likeliest: ${describe(next)}`] : []),
      ...(failed.hasHung ? [`The command ${failed.failure}.`] : []),
      ...describeOutput(failed, passed),
    ].join('\n'),
  });
  return {
    finding,
    cause,
    others: differences.filter((found) => !cause || identityOf(found) !== identityOf(cause)),
  };
}

function describe(found: Difference): string {
  return [found.message, ...firstChangeOf(found).map((change) => `(${change})`)].join(' ');
}

/** Adds the changes of the schema that bear on a run's traffic and do not show in it. They are in no one tape. */
export async function withSchemaChanges(
  differences: Difference[],
  before: Release,
  after: Release,
  { tapes }: TestRun,
): Promise<Difference[]> {
  // The trial of new values lists a release that has no schema.
  const changes = await schemaDrift(before, after, tapes.map(trafficOf)).catch(
    (error: unknown) => (withoutSchema(error), []),
  );
  const shown = new Set(differences.map(({ method, path }) => `${method} ${path}`));
  const unseen = changes
    .filter(({ severity, method, path }) => severity !== 'additive' && !shown.has(`${method} ${path}`))
    .map(({ rule, severity, message, method, path }) => ({
      rule,
      severity,
      message,
      method,
      path,
      where: '',
    }));
  return [...differences, ...unseen];
}

/** Only the tests say what breaks, so each difference is listed as additive. */
export function asAdditive(differences: Difference[]): Finding[] {
  return mergeFindings(
    differences.map(({ where: _where, process: _process, hint: _hint, detail: _detail, ...found }) => ({
      ...found,
      severity: 'additive',
    })),
  );
}

/** For a release that generates no schema. */
export function withoutSchema(error: unknown): Unchecked {
  if (codeOf(error) !== 'unavailable') throw error;
  return { reason: `the schema, and so no new value was tried: ${messageOf(error)}`, substantial: false };
}
