import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { constants } from 'node:os';
import { dirname, sep } from 'node:path';
import spawn from 'cross-spawn';
import { killProcessesIn } from '../codex/processes.ts';
import { codeOf, messageOf, TapeError } from '../errors.ts';
import type { Deck } from './deck.ts';
import type { StandIn } from './install.ts';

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
  const mark = `${dirname(dirname(path))}.command`;
  const child = spawn(program, args, {
    ...options,
    env: { ...process.env, ...env, CODEX_TAPE_COMMAND: mark + sep },
  });
  const exited = new Promise<number>((resolve, reject) => {
    child.once('exit', (code, signal) => resolve(code ?? exitCodeOf(signal!)));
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

/** How a shell reports a death by this signal. */
export function exitCodeOf(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

/**
 * Calls back when a replay has failed and then seen no traffic for `seconds`, since some clients never notice
 * that their server has gone. Returns the function that stops the watch.
 */
export function onStuck(deck: Deck, seconds: number, act: () => void): () => void {
  let [known, quiet] = [0, 0];
  const timer = setInterval(() => {
    const events = deck.events();
    quiet = events.length === known ? quiet + 1 : 0;
    known = events.length;
    if (seconds === 0 || quiet < seconds || !events.some(({ type }) => type === 'finding')) return;
    clearInterval(timer);
    act();
  }, 1000);
  return () => clearInterval(timer);
}
