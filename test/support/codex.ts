import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { resolveRelease } from '../../harness/codex/release.ts';
import { Connection } from '../../harness/record/connection.ts';
import { openStage } from '../../harness/record/stage.ts';
import { scenario } from '../../harness/scenario/define.ts';
import { runScenario } from '../../harness/scenario/run.ts';
import { NEW } from './cli.ts';

/** Plays a scenario that is written in the test. */
export async function play(options, body, { version = NEW, ...stage } = {}) {
  return runScenario('test', scenario('test', options, body), {
    release: await resolveRelease(version),
    ...stage,
  });
}

export function executable(folder, name, script) {
  const file = join(folder, name);
  writeFileSync(file, `#!/bin/sh\n${script}\n`);
  chmodSync(file, 0o755);
  return file;
}

/** The processes, of any parent, whose environment or command line holds the text. */
export function processesWith(text) {
  if (process.platform === 'darwin') {
    const lines = execFileSync('ps', ['-AEww', '-o', 'pid=,command='], {
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    return lines.split('\n').flatMap((line) => (line.includes(text) ? String(parseInt(line)) : []));
  }
  return readdirSync('/proc').filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        ['environ', 'cmdline'].some((file) => readFileSync(`/proc/${pid}/${file}`).includes(text))
      );
    } catch {
      return false;
    }
  });
}

/** Waits for something that gives no signal, such as a file or the end of another's child. */
export async function until(what, holds) {
  for (const deadline = Date.now() + 60_000; !holds(); await setTimeout(10)) {
    if (Date.now() > deadline) throw new Error(`waited a minute for ${what}`);
  }
}

/** A stage that is closed after the test. */
export async function stageFor(t, { version = NEW, ...options } = {}) {
  const stage = await openStage({ release: await resolveRelease(version), ...options });
  t.teardown(() => stage.close());
  return stage;
}

/** Launches Codex on a stage as a client would, and shakes hands with it. */
export async function connect(stage, { args = ['app-server'], ...launch } = {}) {
  const connection = new Connection(stage.spawn({ args, ...launch }));
  let id = 0;
  const request = async (method, params = {}) => {
    const { result, error } = await connection.request({ id: ++id, method, params });
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
  const notified = async (method, from = 0) =>
    (await connection.find(method, (frame) => frame.method === method, from)).params;
  /** Runs a turn in a new thread, and returns it with the last thing that the model said. */
  const ask = async (text, settings) => {
    const { thread } = await request('thread/start', settings);
    const from = connection.frames.length;
    await request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] });
    const { turn } = await notified('turn/completed', from);
    return { ...turn, said: turn.items.at(-1)?.text };
  };
  const { codexHome } = await request('initialize', { clientInfo: { name: 'test', version: '1' } });
  return { codexHome, request, notified, ask, stop: () => connection.process.stop() };
}
