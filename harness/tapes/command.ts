import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { dirname, sep } from 'node:path';
import spawn from 'cross-spawn';
import { killProcessesIn } from '../codex/processes.ts';
import { openJob } from '../codex/windows-jobs.ts';
import { codeOf, messageOf, TapeError } from '../errors.ts';
import { exitCodeOf } from '../wire/connection.ts';
import type { StandIn } from './launcher/executables.ts';
import type { ServedTape } from './served-tape.ts';

/** The user's command, running with a stand-in on its PATH. */
export interface RunningCommand {
  child: ChildProcess;
  /** Its exit code, which is 128 plus the signal's number if it died of one. */
  exited: Promise<number>;
  /** Ends it and everything that it has started. */
  killAll(): void;
}

export function startCommand(
  [program = '', ...args]: string[],
  { path, env }: StandIn,
  options: SpawnOptions,
): RunningCommand {
  // Every descendant inherits this variable, so that even one in a session of its own can be found.
  const mark = `${dirname(path)}.command`;
  const adopt = process.platform === 'win32' ? jobFor(mark) : undefined;
  const child = spawn(program, args, {
    ...options,
    env: { ...process.env, ...options.env, ...env, CODEX_TAPE_COMMAND: mark + sep },
  });
  adopt?.(child.pid);
  const exited = new Promise<number>((resolve, reject) => {
    child.once('exit', (code, signal) => resolve(code ?? exitCodeOf({ signal: signal! })));
    child.once('error', (error) => {
      const cause = codeOf(error) === 'ENOENT' ? 'there is no such program' : messageOf(error);
      reject(
        new TapeError('usage', `cannot run ${program}: ${cause}`, {
          hint: "For a shell line, use: -- sh -c '…'",
        }),
      );
    });
  });
  return {
    child,
    exited,
    killAll() {
      child.kill('SIGKILL');
      try {
        if (options.detached && child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The group is empty already.
      }
      killProcessesIn(mark);
    },
  };
}

/** A replay works without the optional dependency that makes jobs. Then `killAll` ends only the command itself. */
function jobFor(mark: string): ReturnType<typeof openJob> | undefined {
  try {
    return openJob(mark, { endsWithUs: false });
  } catch {
    return undefined;
  }
}

/**
 * Calls back when a replay has failed and then seen no traffic for `seconds`, since some clients never notice
 * that their server has gone. Returns the function that stops the watch.
 */
export function onStuck(tapes: ServedTape[], seconds: number, act: () => void): () => void {
  let [known, quiet] = [0, 0];
  const timer = setInterval(() => {
    const activity = tapes.reduce((sum, { traffic, launches }) => sum + traffic.chunks + launches.length, 0);
    quiet = activity === known ? quiet + 1 : 0;
    known = activity;
    // In a folder, the tests that follow a failed one may well take their time without Codex.
    if (seconds === 0 || quiet < seconds || !tapes.at(-1)?.hasFailed) return;
    clearInterval(timer);
    act();
  }, 1000);
  return () => clearInterval(timer);
}
