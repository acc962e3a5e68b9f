import { codeOf, messageOf, TapeError } from '../errors.ts';
import { modelViewOf } from '../protocol/mcp-model.ts';
import { writeFiles } from '../record/home/write-files.ts';
import { withOutput } from '../record/lost-output.ts';
import { openStage, type Stage, type StageOptions, type RecordResult } from '../record/stage.ts';
import { launch, type LaunchContext } from './codex.ts';
import type { Scenario } from './define.ts';
import { digestOf } from './mcp/digest.ts';
import { Fixtures } from './mcp/fixtures.ts';
import { lockPort } from './ports.ts';

export interface ScenarioRun extends RecordResult {
  /** Why the scenario did not reach its end. The recording then holds what happened before. */
  failure?: string;
}

const RETRY = Symbol('retry');

/** Errors that say nothing about the release, so that the scenario counts as not run. */
const CANNOT_RUN = ['usage', 'isolation', 'io', 'bad-input', 'unavailable'];

/** Plays a scenario against real Codex. */
export async function runScenario(
  name: string,
  scenario: Scenario,
  options: StageOptions,
): Promise<ScenarioRun> {
  const unlocks: (() => void)[] = [];
  try {
    for (const port of scenario.options.ports ?? []) unlocks.push(await lockPort(port));
    return await withOutput(() => attemptAll(name, scenario, options));
  } finally {
    for (const unlock of unlocks) unlock();
  }
}

async function attemptAll(name: string, scenario: Scenario, options: StageOptions): Promise<ScenarioRun> {
  for (let attempt = 1; ; attempt++) {
    const stage = await openStage(options);
    const fixtures = new Fixtures(stage);
    try {
      const failure = await play(stage, fixtures, name, scenario, attempt < (scenario.options.attempts ?? 1));
      if (failure !== RETRY) return conclude(await stage.finish(), fixtures.failure ?? failure);
    } finally {
      await stage.close();
      fixtures.close();
    }
  }
}

async function play(stage: Stage, fixtures: Fixtures, name: string, scenario: Scenario, mayRetry: boolean) {
  const { options, claim } = scenario;
  const context: LaunchContext = {
    stage,
    fixtures,
    meta: { scenario: name, claim },
    timeoutMs: options.timeoutMs,
  };
  try {
    writeFiles(stage.workspace, options.files ?? {});
    await scenario.play({
      codex: await launch(context, options),
      model: stage.model,
      workspace: stage.workspace,
      step: (step) => stage.note({ step }),
      observe: (observed) => stage.note({ observed }),
      observeModel() {
        const view = modelViewOf(stage.model.observe());
        stage.note({ observed: { model: digestOf(view) } });
        return view;
      },
      serveMcp: (fixture) => fixtures.start(fixture),
      launch: (setup = {}) => launch(context, setup),
      retry() {
        if (mayRetry) throw RETRY;
      },
    });
    return undefined;
  } catch (error) {
    if (error instanceof TapeError && CANNOT_RUN.includes(codeOf(error) ?? '')) throw error;
    return error === RETRY ? RETRY : messageOf(error);
  }
}

function conclude(result: RecordResult, thrown: string | undefined): ScenarioRun {
  const [unscripted] = result.unscripted;
  let failure = thrown && result.redact(thrown);
  if (unscripted !== undefined)
    failure ??= `the model has no reply for the prompt ${JSON.stringify(unscripted.slice(0, 80))}`;
  failure ??= result.problems[0];
  return { ...result, failure };
}
