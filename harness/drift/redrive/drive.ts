import { setTimeout } from 'node:timers/promises';
import { codeOf, messageOf } from '../../errors.ts';
import { Connection } from '../../record/connection.ts';
import { writeFiles } from '../../record/home.ts';
import { openStage, type Stage, type StageOptions, type RecordResult } from '../../record/stage.ts';
import { Fixtures } from '../../scenario/mcp/fixtures.ts';
import type { JsonObject } from '../../wire/json.ts';
import type { Run } from '../judge.ts';
import { Driver } from './driver.ts';
import type { Plan } from './plan.ts';

/** Notifications trail some responses, and nothing on the wire says that the last has come. */
const QUIET_MS = 100;

export type Drive = Run & Pick<RecordResult, 'lostOutput'> & Pick<Driver, 'outlines'>;

/** Plays a plan against a release. */
export async function drive(plan: Plan, options: StageOptions): Promise<Drive> {
  const stage = await openStage(options);
  const fixtures = new Fixtures(stage);
  const driver = new Driver(stage);
  try {
    const failure = await playAll(plan, stage, fixtures, driver).catch((error: unknown) => {
      if (codeOf(error) === 'timeout' || codeOf(error) === 'codex-exited') return messageOf(error);
      throw error;
    });
    const take = await stage.finish();
    return { ...take, failure: failure ? take.redact(failure) : undefined, outlines: driver.outlines };
  } finally {
    fixtures.close();
    await stage.close();
  }
}

async function playAll(
  { processes, props }: Plan,
  stage: Stage,
  fixtures: Fixtures,
  driver: Driver,
): Promise<void> {
  writeFiles(stage.workspace, props.files);
  const servers: JsonObject = {};
  for (const [name, tools] of props.servers) {
    servers[name] = (await fixtures.start({ transport: 'http', tools, config: { required: true } })).entry;
  }

  const homes = new Map<string, string>();
  for (const { home, args, actions } of processes) {
    const account = processes.some((other) => other.home === home && other.account === 'none')
      ? 'none'
      : 'chatgpt';
    const codexHome =
      homes.get(home) ?? (await stage.createHome({ account, config: { mcp_servers: servers } }));
    homes.set(home, codexHome);

    const connection = new Connection(stage.spawn({ args, codexHome }));
    for (const action of actions) await driver.perform(connection, action);
    for (let count = 0; count < connection.frames.length; await setTimeout(QUIET_MS))
      count = connection.frames.length;
    await connection.process.stop();
  }
}
