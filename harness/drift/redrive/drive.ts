import type { Release } from '../../codex/release.ts';
import { mergeSettings } from '../../codex/settings.ts';
import { codeOf, messageOf } from '../../errors.ts';
import { writeFiles } from '../../record/home/write-files.ts';
import { openStage, type RecordResult, type Stage, type StageOptions } from '../../record/stage.ts';
import { Fixtures } from '../../scenario/mcp/fixtures.ts';
import type { JsonObject } from '../../wire/json.ts';
import type { Run } from '../judge.ts';
import type { Action } from './actions.ts';
import { Driver } from './driver.ts';
import type { Plan, ProcessPlan } from './plan.ts';
import { scheduleOf } from './schedule.ts';
import { Session } from './session.ts';
import { providerSettings } from './settings.ts';

export interface Drive extends Run, Pick<RecordResult, 'lostOutput' | 'unserved'>, Pick<Driver, 'outlines'> {
  /** The action at which a run that failed stopped. */
  stuck: Action | undefined;
}

export interface DriveOptions extends StageOptions {
  /** The release of the plan's last process, in place of that of the others. */
  last?: Release;
}

/** Plays a plan against a release. */
export async function drive(plan: Plan, options: DriveOptions): Promise<Drive> {
  const stage = await openStage(options);
  const fixtures = new Fixtures(stage);
  const driver = new Driver(stage);
  try {
    const failure = await play(plan, stage, fixtures, driver, options.last).catch((error: unknown) => {
      if (codeOf(error) === 'timeout' || codeOf(error) === 'codex-exited') return messageOf(error);
      throw error;
    });
    const result = await stage.finish();
    const { outlines, current: stuck } = driver;
    return { ...result, failure: failure ? result.redact(failure) : undefined, outlines, stuck };
  } finally {
    fixtures.close();
    await stage.close();
  }
}

async function play(
  plan: Plan,
  stage: Stage,
  fixtures: Fixtures,
  driver: Driver,
  last?: Release,
): Promise<void> {
  const { processes, retries } = plan;
  writeFiles(stage.workspace, plan.fixtures.files);
  const servers: JsonObject = {};
  for (const [name, tools] of plan.fixtures.servers) {
    servers[name] = (await fixtures.start({ transport: 'http', tools, config: { required: true } })).entry;
  }

  const homes = new Map<string, string>();
  async function start(process: ProcessPlan): Promise<Session> {
    const { home, args, recorded } = process;
    if (!homes.has(home)) {
      // A probe such as `--version` says nothing about the account.
      const { account } =
        processes.find((other) => other.home === home && other.actions.length > 0) ?? process;
      const own = driver.values.translate(process.config);
      const config = mergeSettings(providerSettings(plan.fixtures.providers), own, { mcp_servers: servers });
      homes.set(home, await stage.createHome({ account, config, retries }));
    }
    const release = process === processes.at(-1) ? last : undefined;
    return new Session(
      stage.spawn({
        args,
        codexHome: homes.get(home),
        release,
        meta: { folders: recorded.meta.folders ?? {} },
      }),
    );
  }

  const sessions = new Map<ProcessPlan, Session>();
  for (const { process, does } of scheduleOf(plan)) {
    if (does === 'start') sessions.set(process, await start(process));
    else if (does === 'stop') await sessions.get(process)!.stop();
    else await driver.perform(sessions.get(process)!, does);
  }
}
