import { fork } from 'node:child_process';
import { TapeError, type ErrorCode } from '../errors.ts';
import { packagePath } from '../files.ts';
import type { Report } from '../findings.ts';
import type { Recorder, RecorderSettings } from './recorder.ts';

export type Order = { open: RecorderSettings } | { save: true };

export type Answer =
  | { remark: string }
  | { done: Report | null }
  | { error: { code: ErrorCode; message: string; hint?: string } };

/**
 * A recorder in a process of its own, so that a test may block in `spawnSync` while it records.
 * It cleans up and leaves when this process does, however that happens.
 */
export async function forkRecorder(
  settings: RecorderSettings,
  remark: (text: string) => void,
): Promise<Recorder> {
  const child = fork(packagePath('dist/recorder.cjs'), {
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: undefined },
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    // Ctrl-C must not reach it before it has stopped Codex.
    detached: true,
  });
  const exited = new Promise((resolve) => child.once('exit', resolve));

  /** A recorder that nobody waits for does not keep the tests from ending. */
  async function waitFor<T>(event: Promise<T>): Promise<T> {
    child.ref();
    try {
      return await event;
    } finally {
      child.unref();
      child.channel?.unref();
    }
  }

  function ask(order: Order): Promise<Report | null> {
    return waitFor(
      new Promise((resolve, reject) => {
        child.removeAllListeners('message').on('message', (answer: Answer) => {
          if ('remark' in answer) remark(answer.remark);
          else if ('done' in answer) resolve(answer.done);
          else reject(new TapeError(answer.error.code, answer.error.message, answer.error));
        });
        void exited.then(() => reject(new TapeError('io', 'the recorder ended before its work was done')));
        child.send(order, () => {});
      }),
    );
  }

  async function close(): Promise<void> {
    if (child.connected) child.disconnect();
    await waitFor(exited);
  }

  try {
    await ask({ open: settings });
  } catch (error) {
    await close();
    throw error;
  }
  return { save: async () => (await ask({ save: true }))!, close };
}
