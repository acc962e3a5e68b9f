import pLimit from 'p-limit';
import semver from 'semver';
import { resolveRelease, type Release } from '../codex/release.ts';
import { mergeFindings } from '../compare/merge.ts';
import { COMPARE_RULES } from '../compare/rules.ts';
import type { Config } from '../config/config.ts';
import { TapeError } from '../errors.ts';
import type { Report, Rule } from '../findings.ts';
import { RECORD_RULES } from '../record/rules.ts';
import type { Recording } from '../recording/format.ts';
import { versionOf } from '../recording/version.ts';
import { scenariosIn, SHIPPED_SCENARIOS, type ScenarioFile } from '../scenario/load.ts';
import { inParallel, JOBS } from '../scenario/pool.ts';
import { schemaDrift } from '../schema/drift.ts';
import { SCHEMA_RULES } from '../schema/rules.ts';
import { groupBy } from '../wire/group.ts';
import type { CheckContext, Checked } from './context.ts';
import { checkEdits, type EditedTape } from './edits.ts';
import { foldSchemaFindings } from './fold.ts';
import { redrive } from './redrive/redrive.ts';
import { checkUpgrade } from './redrive/upgrade.ts';
import { rerun } from './rerun.ts';
import { CHECK_RULES } from './rules.ts';

export interface CheckOptions {
  release: Release;
  /** The control, in place of each recording's own version. */
  baseline?: Release;
  config: Config;
  /** Re-drives a recording even when its scenario is at hand. */
  redrive?: boolean;
  edits?: EditedTape[];
  onFetch?: (message: string) => void;
  onChecked?: (recording: Recording, result: Checked, how: 'scenario' | 're-driven') => void;
}

/** Does the release still behave as the recordings say, and does its schema still fit them? */
export async function checkRecordings(
  recordings: Recording[],
  options: CheckOptions,
): Promise<Omit<Report, 'title'>> {
  const { release, baseline, config, onChecked } = options;
  const ownReleaseOf = ownReleases(options);
  const baselineOf = baseline ? async () => baseline : ownReleaseOf;
  const context: CheckContext = { release, config, baselineOf, ownReleaseOf, inTurn: pLimit(JOBS) };
  const atHand = options.redrive ? [] : [config.scenarios, SHIPPED_SCENARIOS].flatMap(scenariosIn);

  const behaviour = await inParallel(recordings, async (recording) => {
    // What a real account or home put into a golden, its scenario cannot repeat.
    const { scenario: name, live, home } = recording.processes[0]?.meta ?? {};
    const scenario = live || home ? undefined : atHand.find((found) => found.name === name);
    const result = await orUnchecked(recording, true, checkBehaviour(recording, scenario, context));
    onChecked?.(
      recording,
      { ...result, findings: mergeFindings(result.findings) },
      scenario ? 'scenario' : 're-driven',
    );
    return result;
  });

  const byVersion = groupBy(
    recordings,
    (recording) => options.baseline?.version ?? versionOf(recording) ?? release.version,
  );
  byVersion.delete(release.version);
  const schemas = await Promise.all(
    [...byVersion.values()].map((group) =>
      orUnchecked(group[0] as Recording, false, checkSchema(group, context)),
    ),
  );

  const edits = await checkEdits(options.edits ?? [], release);

  const findingsOf = (results: Checked[]) => mergeFindings(results.flatMap(({ findings }) => findings));
  return {
    checked: recordings.map(({ path }) => path),
    findings: [...foldSchemaFindings(findingsOf(behaviour), findingsOf(schemas)), ...edits.findings],
    unchecked: [...behaviour, ...schemas, edits].flatMap(({ unchecked }) => unchecked),
  };
}

async function checkBehaviour(
  recording: Recording,
  scenario: ScenarioFile | undefined,
  context: CheckContext,
): Promise<Checked> {
  const whole = await (scenario ? rerun(recording, scenario, context) : redrive(recording, context));
  const upgrade = await orUnchecked(recording, true, checkUpgrade(recording, context));
  return {
    findings: [...whole.findings, ...upgrade.findings],
    unchecked: [...whole.unchecked, ...upgrade.unchecked],
  };
}

async function checkSchema(recordings: Recording[], { release, baselineOf }: CheckContext): Promise<Checked> {
  return {
    findings: await schemaDrift(await baselineOf(recordings[0] as Recording), release, recordings),
    unchecked: [],
  };
}

/** A port that is taken, or a release that cannot be had, stops one check and not the others. */
async function orUnchecked(
  { path }: Recording,
  substantial: boolean,
  check: Promise<Checked>,
): Promise<Checked> {
  try {
    return await check;
  } catch (error) {
    if (!(error instanceof TapeError) || (error.code !== 'unavailable' && error.code !== 'no-codex'))
      throw error;
    const reason = `${substantial ? '' : 'the schema: '}${error.message}${error.hint ? `. ${error.hint}` : ''}`;
    return { findings: [], unchecked: [{ recording: path, reason, substantial }] };
  }
}

function ownReleases({ onFetch }: CheckOptions): CheckContext['ownReleaseOf'] {
  const releases = new Map<string, Promise<Release>>();
  return async (recording) => {
    const version = versionOf(recording);
    // Anything but a version would be taken for a path, and a recording must never name what gets run.
    if (version === undefined || !semver.valid(version)) {
      throw new TapeError('unavailable', 'it does not say which Codex version it was made on', {
        hint: 'Name that with --baseline.',
      });
    }
    const release = releases.get(version) ?? resolveRelease(version, { onProgress: onFetch });
    releases.set(version, release);
    return release;
  };
}

/** Every rule that a check looks for. */
export const RULES_OF_CHECK: Record<string, Rule> = {
  ...COMPARE_RULES,
  ...SCHEMA_RULES,
  ...CHECK_RULES,
  ...RECORD_RULES,
};

export function rulesOfCheck(): string[] {
  return Object.keys(RULES_OF_CHECK);
}
