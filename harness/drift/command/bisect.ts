import semver from 'semver';
import { resolveRelease, type Release } from '../../codex/release.ts';
import { codeOf, messageOf, TapeError } from '../../errors.ts';
import type { Finding } from '../../findings.ts';
import { applyAcceptances } from '../../report/accept.ts';
import { bisect, type Culprit, type Trial } from '../bisect.ts';
import { tryNewValues } from './check.ts';
import { explainFailure } from './explain.ts';
import { grownEnums } from './new-values.ts';
import { describeOutput } from './output.ts';
import { rejectionFinding } from './rejection.ts';
import { hasFailed, Runner, type RunnerOptions } from './runner.ts';
import { checkUpgrade } from './upgrade.ts';
import { verdictOn } from './verdict.ts';

export interface CommandBisect extends RunnerOptions {
  good: string;
  bad: string;
  published: string[];
  rule?: 'tests-fail' | 'value-rejected';
}

/** Gives the findings of one release, or why it cannot be judged. */
type Judge = (release: Release) => Promise<Trial>;

/** Names the first release on which the tests fail, or else the first that allows a value which they reject. */
export async function bisectWithCommand(options: CommandBisect): Promise<Culprit> {
  const { rule, config, onProgress } = options;
  const runner = new Runner(options);
  const fetch = (version: string) => resolveRelease(version, { onProgress });
  const [good, bad] = [await fetch(options.good), await fetch(options.bad)];
  const search = (judge: Judge) =>
    bisect(options.published, options, async (version) => {
      try {
        return await judge(await fetch(version));
      } catch (error) {
        if (codeOf(error) !== 'no-codex' && codeOf(error) !== 'unavailable') throw error;
        return { skipped: messageOf(error) };
      }
    });

  const verdict = await verdictOn(runner, { release: bad }, { release: good });
  if (verdict === 'fails-on-control') {
    const run = runner.runsOf({ release: good })[0]!;
    const lines = [
      `\`${runner.commandLine}\` ${run.failure} on Codex ${good.version} too`,
      ...describeOutput(run, []),
    ];
    throw new TapeError('usage', lines.join('\n'), { hint: 'Give a --good on which the tests pass.' });
  }
  if (rule !== 'value-rejected') {
    // One pass makes a release good, so a break that comes and goes would lead the search astray.
    if (verdict === 'broken' && runner.tally({ release: bad }).passed.length > 0) throw flaky(runner, bad);
    if (verdict === 'broken') return firstFailure(runner, good, search);
    const onOldThreads = judgeOnOldThreads(runner, good);
    const atBad = await onOldThreads(bad);
    if ('findings' in atBad && atBad.findings.length > 0) return search(onOldThreads);
  }

  const ground = verdict === 'broken' ? good : bad;
  const { rejections } =
    rule === 'tests-fail'
      ? { rejections: [] }
      : await tryNewValues(runner, { control: good, release: bad, ground });
  const { tapes } = runner.tally({ release: ground }).passed[0]!;
  // Which values the tests reject is known now, so only the schema of each release is asked.
  const rejectedOn = async (release: Release): Promise<Finding[]> => {
    const enums = await grownEnums(good, release, tapes);
    const findings = rejections.flatMap((rejection) => {
      const allowed = enums.flatMap(({ name, gained }) => (name === rejection.grown.name ? gained : []));
      const values = rejection.values.filter((value) => allowed.includes(value));
      return values.length > 0 ? rejectionFinding({ ...rejection, values }, release.version) : [];
    });
    return applyAcceptances({ title: '', checked: [], findings, unchecked: [] }, config.accept, []).findings;
  };
  if (rejections.length > 0 && (await rejectedOn(bad)).length > 0)
    return search(async (release) => ({ findings: await rejectedOn(release) }));

  if (verdict === 'flaky') throw flaky(runner, bad);
  const what =
    rule === 'value-rejected' ? 'allows no new value that the tests reject' : 'does not break the tests';
  throw new TapeError('usage', `Codex ${bad.version} ${what}`, { hint: 'Give a later --bad.' });
}

/** The first failing release is held against the last passing one, whose traffic differs from it in little else. */
async function firstFailure(
  runner: Runner,
  good: Release,
  search: (judge: Judge) => Promise<Culprit>,
): Promise<Culprit> {
  let lastGood = good;
  const tried = new Map<string, Release>();
  const culprit = await search(async (release) => {
    tried.set(release.version, release);
    if ((await verdictOn(runner, { release }, { release: lastGood })) !== 'broken') {
      if (runner.runsOf({ release }).every(hasFailed)) throw flaky(runner, lastGood);
      if (semver.gt(release.version, lastGood.version)) lastGood = release;
      return { findings: [] };
    }
    return { findings: [(await explainFailure(runner, { release }, { release: lastGood })).finding] };
  });
  const [plan, control] = [{ release: tried.get(culprit.version)! }, { release: lastGood }];
  if ((await verdictOn(runner, plan, control)) !== 'broken') throw flaky(runner, plan.release);
  return { ...culprit, findings: [(await explainFailure(runner, plan, control)).finding] };
}

function judgeOnOldThreads(runner: Runner, from: Release): Judge {
  return async (release) => {
    if (release.key === from.key) return { findings: [] };
    if (await runner.alwaysFails({ release }, 2))
      return { skipped: 'the tests fail on it with new threads too' };
    const passed = runner.tally({ release }).passed[0]!;
    const { findings, unchecked } = await checkUpgrade(runner, from, release, passed);
    return unchecked[0] ? { skipped: unchecked[0].reason } : { findings };
  };
}

function flaky(runner: Runner, release: Release): TapeError {
  const runs = runner.runsOf({ release });
  const share = `${runs.filter(hasFailed).length} of ${runs.length} runs`;
  return new TapeError(
    'unavailable',
    `the tests are too flaky to bisect: they failed in ${share} on Codex ${release.version}`,
    {
      hint: 'Leave a flaky test out of the command, or have the command repeat it until it fails.',
    },
  );
}
