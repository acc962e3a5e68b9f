import { isatty } from 'node:tty';
import { DEFAULT_STALL_TIMEOUT } from '../replay/replay.ts';
import { onStuck, startCommand } from '../tapes/command.ts';
import { PASSED_SIGNALS } from '../tapes/launcher/link.ts';
import type { Suite } from '../tapes/suite.ts';
import { exitCodeOf } from '../wire/connection.ts';
import { say } from './print.ts';

/** Runs the user's command to its end on this terminal, passes signals on to it, and gives its exit code. */
export async function supervise(
  { standIn, tapes }: Suite,
  command: string[],
  { stdout, stallTimeout = DEFAULT_STALL_TIMEOUT }: { stdout: 'inherit' | 2; stallTimeout?: number },
): Promise<number> {
  const running = startCommand(command, standIn, { stdio: ['inherit', stdout, 'inherit'] });
  let interruption: NodeJS.Signals | undefined;
  const pass = (signal: NodeJS.Signals) => {
    if (interruption) running.killAll();
    // A terminal sends Ctrl-C to the command too, and test runners skip their teardown on a second one.
    else if (signal !== 'SIGINT' || !isatty(0)) running.child.kill(signal);
    interruption = signal;
  };
  for (const signal of PASSED_SIGNALS) process.on(signal, pass);

  let wasKilled = false;
  const unwatch = onStuck(tapes, stallTimeout, () => {
    say(
      'The replay has failed and the command is still running, so it was killed. --stall-timeout 0 lets it run on.',
    );
    wasKilled = true;
    running.killAll();
  });

  try {
    const exitCode = await running.exited;
    if (interruption) return exitCode || exitCodeOf({ signal: interruption });
    return wasKilled ? 1 : exitCode;
  } finally {
    unwatch();
    for (const signal of PASSED_SIGNALS) process.off(signal, pass);
  }
}
