import type { Release } from '../codex/release.ts';
import type { Drift } from '../compare/rules.ts';
import type { Recording } from '../recording/format.ts';
import { versionOf } from '../recording/version.ts';
import { loadScenario, type ScenarioFile } from '../scenario/load.ts';
import { runScenario } from '../scenario/run.ts';
import { alsoIn, confirmed } from './confirm.ts';
import type { CheckContext, Checked } from './context.ts';
import { judgeRun } from './judge.ts';

/** Checks a golden by running its scenario again. */
export async function rerun(
  golden: Recording,
  { name, file }: ScenarioFile,
  context: CheckContext,
): Promise<Checked> {
  const { release, config, baselineOf } = context;
  const scenario = await loadScenario(file);
  const runOn = async (release: Release) =>
    judgeRun(golden, await runScenario(name, scenario, { release, redact: config.redact }));
  const sameRelease = versionOf(golden) === release.version;
  const found = await confirmed(await runOn(release), () => runOn(release), sameRelease ? 2 : 1);

  const { platform = process.platform } = golden.processes[0]?.meta ?? {};
  if (platform === process.platform || found.length === 0) {
    return { findings: sameRelease ? found.map((drift) => asStale(drift, name)) : found, unchecked: [] };
  }

  const platforms = new Set(alsoIn(found, await runOn(await baselineOf(golden))));
  return {
    findings: found.filter((drift) => !platforms.has(drift)),
    unchecked: [...platforms].map(({ recording, line, method, path, message }) => ({
      reason: `${message}, but also on the golden's own version: it was made on ${platform}, and this is ${process.platform}`,
      substantial: false,
      recording,
      line,
      method,
      path,
    })),
  };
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
