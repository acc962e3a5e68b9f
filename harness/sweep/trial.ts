import { basename } from 'node:path';
import { onExit } from 'signal-exit';
import type { Report } from '../findings.ts';
import type { Replay } from '../replay/replay.ts';
import { onStuck, startCommand } from '../tapes/command.ts';
import { replayDeck } from '../tapes/deck.ts';
import { omissions } from '../tapes/verdict.ts';

/** How one run of the user's command went. */
export interface Trial {
  exitCode: number;
  seconds: number;
  /** Why it counts as hung, if it does. */
  hang: string | undefined;
  /** The end of what it printed, with private values hidden. */
  output: string;
  report: Report;
  /** The client sent everything that the recording holds. */
  isComplete: boolean;
}

const KEPT_OUTPUT = 64 * 1024;

/** Node does not hang on a promise that nothing can settle. It exits, with code 13 or one of these remarks. */
const NEVER_SETTLED = /unsettled top-level await|Promise resolution is still pending/;

/** Runs a command against a replay, for at most `limit` seconds. It leaves no process behind. */
export async function runTrial(replay: Replay, command: string[], limit: number): Promise<Trial> {
  const deck = replayDeck(replay);
  const start = performance.now();
  const running = startCommand(command, deck.standIn, {
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
  });
  const forget = onExit(() => running.killAll());
  let output = '';
  for (const stream of [running.child.stdout, running.child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-KEPT_OUTPUT)));
  }
  let hang: string | undefined;
  const giveUp = (reason: string) => {
    hang ??= reason;
    running.killAll();
  };
  const timer = setTimeout(() => giveUp(`it was still running after ${limit} s`), limit * 1000);
  const unwatch = onStuck(deck, replay.settings.stallTimeout, () =>
    giveUp('it kept running after the replay had failed'),
  );

  try {
    const exitCode = await running.exited.finally(() => {
      clearTimeout(timer);
      unwatch();
    });
    const seconds = (performance.now() - start) / 1000;
    const report = await deck.finish();
    const isNode = basename(command[0]!, '.exe') === 'node';
    if (exitCode !== 0 && ((exitCode === 13 && isNode) || NEVER_SETTLED.test(output))) {
      hang ??= 'it was waiting for a promise that never settles';
    }
    if (report.findings.some(({ rule }) => rule === 'stalled'))
      hang ??= 'it was waiting until the replay gave up';
    const isComplete = omissions(replay, deck.events()).length === 0;
    return { exitCode, seconds, hang, output: replay.privacy.hideText(output), report, isComplete };
  } finally {
    forget();
    running.killAll();
    for (const stream of running.child.stdio) stream?.destroy();
    await deck.close();
  }
}
