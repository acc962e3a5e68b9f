import { existsSync } from 'node:fs';
import semver from 'semver';
import { resolveRelease, type Release } from '../../codex/release.ts';
import { realPath } from '../../files.ts';
import type { Finding, Report, Unchecked } from '../../findings.ts';
import { readRecording } from '../../recording/read.ts';
import { applyAcceptances } from '../../report/accept.ts';
import { count, some } from '../../report/wording.ts';
import { checkEdits } from '../edits.ts';
import { compareTraffic, steadyDifferences, trafficOf, type Difference } from './differences.ts';
import { asAdditive, explainFailure, withoutSchema, withSchemaChanges } from './explain.ts';
import { grownEnums } from './new-values.ts';
import { describeOutput } from './output.ts';
import { recordedOn, versionOfRecordings } from './recordings.ts';
import { rejectionFinding } from './rejection.ts';
import { commandFinding } from './rules.ts';
import type { TestRun } from './run.ts';
import { hasFailed, labelOf, Runner, type RunnerOptions } from './runner.ts';
import { ValueTrial } from './try-values.ts';
import { checkUpgrade } from './upgrade.ts';
import { verdictOn } from './verdict.ts';

export interface CommandCheck extends RunnerOptions {
  release: Release;
  baseline?: Release;
  /** The command line that bisects between two versions. */
  bisectLine: (good: string, bad: string) => string;
}

type Part = Pick<Report, 'findings' | 'unchecked'>;

/** Lets the user's tests judge a release. The report's title is the answer. */
export async function checkWithCommand(options: CommandCheck): Promise<Report> {
  const { release, config, bisectLine } = options;
  const runner = new Runner(options);
  const control = await chooseControl(options, await runner.run({ release }));
  const verdict = await verdictOn(runner, { release }, { release: control ?? release });
  if (verdict === 'fails-on-control') return undecided(runner, release, control);

  const isBroken = verdict === 'broken';
  // The rest is tried on a release that the tests pass on.
  const ground = isBroken ? control! : release;
  const passed = runner.tally({ release: ground }).passed[0]!;
  const parts: Part[] = [{ findings: [], unchecked: [...passed.unchecked, ...unopened(options, passed)] }];
  if (isBroken) {
    const { finding, others } = await explainFailure(runner, { release }, { release: ground });
    const isRange = semver.lt(ground.version, release.version);
    const hint = isRange
      ? `Find the first release: ${bisectLine(ground.version, release.version)}`
      : undefined;
    parts.push({ findings: [{ ...finding, hint }, ...asAdditive(others)], unchecked: [] });
  } else if (!control) {
    const reason =
      'no new value was tried, because there is no older release to compare with. Name one with --baseline';
    parts.push({ findings: [], unchecked: [{ reason, substantial: false }] });
  } else if (control.key !== release.key) {
    // The traffic of flaky tests differs from run to run, whatever the release.
    if (verdict === 'passes') parts.push(await survived(runner, control, release, passed));
    parts.push(await checkUpgrade(runner, control, release, passed));
  }
  const flaky = isBroken ? [] : flakyFindings(runner, release);
  if (control && control.key !== release.key) {
    const trial = await tryNewValues(runner, { control, release, ground });
    const findings = trial.rejections.map((rejection) => rejectionFinding(rejection, release.version));
    parts.push({ findings, unchecked: trial.unchecked });
  }
  const edited = passed.tapes.map((tape) => ({ ...tape, recordings: [trafficOf(tape)] }));
  parts.push(await checkEdits(edited, release));

  const report = {
    title: '',
    isBrief: flaky.length === 0,
    checked: [...new Set(passed.tapes.map(({ file }) => file))],
    findings: [...flaky, ...parts.flatMap(({ findings }) => findings)],
    unchecked: parts.flatMap(({ unchecked }) => unchecked),
  };
  const { findings } = applyAcceptances(report, config.accept, []);
  return { ...report, title: answerOf({ ...report, findings }, isBroken, release, control) };
}

/** Tries each value that `release` allows and `control` did not. The tests must have passed on `ground`. */
export async function tryNewValues(
  runner: Runner,
  { control, release, ground }: Record<'control' | 'release' | 'ground', Release>,
): Promise<ValueTrial> {
  const runs = runner.runsOf({ release: ground });
  const passed = runs.find((run) => !hasFailed(run))!;
  const replays = passed.tapes.some(({ file }) => existsSync(file));
  const trial = new ValueTrial(runner, { release: ground, passed, replays, isFlaky: runs.some(hasFailed) });
  const enums = await grownEnums(control, release, passed.tapes).catch((error: unknown) => {
    trial.unchecked.push(withoutSchema(error));
    return [];
  });
  await trial.run(enums);
  return trial;
}

function answerOf(
  { findings, unchecked }: Part,
  isBroken: boolean,
  release: Release,
  control?: Release,
): string {
  const version = labelOf(release);
  const has = (rule: string) => findings.some((finding) => finding.rule === rule);
  if (isBroken) return `Codex ${version} breaks the tests. They pass on ${labelOf(control!)}.`;
  const but = [
    has('tests-fail') && `fail on threads that ${control!.version} made`,
    has('value-rejected') && 'fail with a value that it may now send',
    has('tests-flaky') && 'are flaky',
    has('edit-invalid') && 'have an edit that does not fit it',
    unchecked.some(({ substantial }) => substantial) && 'did not run as they were recorded',
  ].filter(Boolean);
  return `The tests pass on Codex ${version}${but.length > 0 ? `, but ${but.join(', and ')}` : ''}.`;
}

/** `--baseline`, else the release of the recordings, which the tests may have opened themselves, else the pin. */
async function chooseControl(options: CommandCheck, { tapes }: TestRun): Promise<Release | undefined> {
  const { baseline, recordings, release, config, onProgress } = options;
  const files = [...recordings, ...tapes.map(({ file }) => file)];
  const wanted = baseline ? undefined : (versionOfRecordings(files, release.version) ?? config.codex);
  return wanted === undefined ? baseline : resolveRelease(wanted, { onProgress });
}

/** The report for tests that fail with no sign that the release is the reason. */
function undecided(runner: Runner, release: Release, control: Release | undefined): Report {
  const isOther = control !== undefined && control.key !== release.key;
  const version = labelOf(isOther ? control : release);
  const run = runner.runsOf({ release: isOther ? control : release })[0]!;
  let advice = isOther ? 'Get it to pass there first' : 'Name a release on which it passes with --baseline';
  if (run.hasHung) advice = 'If it needs longer, give --timeout';
  const reason = [
    `\`${runner.commandLine}\` ${run.failure} on Codex ${version}. ${advice}.`,
    ...describeOutput(run, []),
  ];
  return {
    title: isOther
      ? `The tests fail on Codex ${labelOf(release)}, but on ${version} too. That says nothing about the release.`
      : `The tests fail on Codex ${version}, and there is no other release to compare with.`,
    checked: [],
    findings: [],
    unchecked: [{ reason: reason.join('\n'), substantial: true }, ...run.unchecked],
  };
}

function flakyFindings(runner: Runner, release: Release): Finding[] {
  const { failed, passed } = runner.tally({ release });
  if (failed.length === 0) return [];
  const message = `\`${runner.commandLine}\` is flaky: it failed ${failed.length} of ${count(failed.length + passed.length, 'run')} on Codex ${release.version}`;
  return [
    commandFinding('tests-flaky', {
      message,
      detail: describeOutput(failed[0]!, passed).join('\n') || undefined,
    }),
  ];
}

/** The differences that the tests have lived through. Recordings of the control save a run on it. */
async function survived(runner: Runner, control: Release, release: Release, passed: TestRun): Promise<Part> {
  const { tapes } = passed;
  const files = new Set(tapes.map(({ file }) => file));
  let differences: Difference[];
  if (files.size === tapes.length && [...files].every((file) => recordedOn(file) === control.version)) {
    differences = tapes.flatMap((tape) => compareTraffic(readRecording(tape.file), trafficOf(tape)));
  } else {
    const [run = await runner.run({ release: control })] = runner.runsOf({ release: control });
    const reason = `the traffic was not compared, because the tests fail on Codex ${control.version}`;
    if (hasFailed(run)) return { findings: [], unchecked: [{ reason, substantial: false }] };
    differences = steadyDifferences([run], [passed]);
  }
  return {
    findings: asAdditive(await withSchemaChanges(differences, control, release, passed)),
    unchecked: [],
  };
}

function unopened({ recordings }: CommandCheck, { tapes }: TestRun): Unchecked[] {
  const opened = new Set(tapes.map(({ file }) => realPath(file)));
  const others = recordings.filter((file) => !opened.has(realPath(file)));
  return others.length === 0 ? [] : [{ reason: `no test opened ${some(others, 2)}`, substantial: false }];
}
