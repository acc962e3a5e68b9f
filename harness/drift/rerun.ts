import type { Release } from '../codex/release.ts';
import type { Drift } from '../compare/rules.ts';
import type { Recording } from '../recording/format.ts';
import { versionOf } from '../recording/version.ts';
import { loadScenario, type ScenarioFile } from '../scenario/load.ts';
import { runScenario } from '../scenario/run.ts';
import { confirm, confirmOnOwnRelease } from './confirm.ts';
import type { CheckContext, Checked } from './context.ts';
import { judgeRun, type JudgedRun } from './judge.ts';

/** A golden is saved once this many runs of its scenario agree. */
const RUNS_BEHIND_GOLDEN = 2;

/** Checks a golden by running its scenario again. Its control is the release that it was made on. */
export async function rerun(
  golden: Recording,
  { name, file }: ScenarioFile,
  { release, config, ownReleaseOf, inTurn }: CheckContext,
): Promise<Checked> {
  const scenario = await loadScenario(file);
  const version = versionOf(golden);
  const { platform = process.platform } = golden.processes[0]?.meta ?? {};
  const isOwnPlatform = platform === process.platform;
  const mustBeEqual = isOwnPlatform && version === release.version;

  async function runOn(which: Release): Promise<JudgedRun> {
    const run = await inTurn(() => runScenario(name, scenario, { release: which, redact: config.redact }));
    const { findings, failure } = judgeRun(golden, run);
    return { findings: mustBeEqual ? findings.map((found) => asStale(found, name)) : findings, failure };
  }
  const runRelease = () => runOn(release);
  if (isOwnPlatform && release.key === version) {
    return { findings: await confirmOnOwnRelease(runRelease), unchecked: [] };
  }

  const { findings, onControl, tooRare, unconfirmed } = await confirm({
    runRelease,
    runControl: async () => runOn(await ownReleaseOf(golden)),
    // A golden of another platform does not show how the control behaves on this one.
    controlRuns: isOwnPlatform ? RUNS_BEHIND_GOLDEN : 0,
  });
  const unchecked = [...tooRare];
  if (unconfirmed !== undefined)
    unchecked.push({ recording: golden.path, reason: unconfirmed, substantial: true });
  if (mustBeEqual) return { findings: [...findings, ...onControl], unchecked };

  const cause = isOwnPlatform
    ? 'the golden is out of date'
    : `it was made on ${platform}, and this is ${process.platform}`;
  for (const { recording, line, method, path, message } of onControl) {
    const reason = `${message}, but also on the golden's own version: ${cause}`;
    unchecked.push({ reason, substantial: false, recording, line, method, path });
  }
  return { findings, unchecked };
}

/** A release adds nothing to itself, so on its own version even an addition means that the golden is wrong. */
function asStale(drift: Drift, name: string): Drift {
  return {
    ...drift,
    severity: drift.severity === 'additive' ? 'risky' : drift.severity,
    sides: ['golden', 'fresh'],
    hint: `This is the golden's own version. If it or its scenario was edited: codex-tape record ${name}`,
  };
}
