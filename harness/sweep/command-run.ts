import { basename } from 'node:path';
import { onExit } from 'signal-exit';
import type { Config } from '../config/config.ts';
import type { Place, Report } from '../findings.ts';
import { Privacy } from '../replay/match/privacy.ts';
import { DEFAULT_STALL_TIMEOUT } from '../replay/replay.ts';
import { onStuck, startCommand } from '../tapes/command.ts';
import type { TapeOptions } from '../tapes/options.ts';
import { Suite } from '../tapes/suite.ts';

/** How one run of the user's command went. */
export interface CommandRun {
  exitCode: number;
  seconds: number;
  /** Why it counts as hung, if it does. */
  hang: string | undefined;
  /** The end of what it printed, with private values hidden. */
  output: string;
  report: Report;
  /** The client sent everything that the recording holds. */
  isComplete: boolean;
  /** Where the fault struck. In a folder, that is the tape which went wrong, if it can be told. */
  struck: Place | undefined;
}

const KEPT_OUTPUT = 64 * 1024;

/** Node does not hang on a promise that nothing can settle. It exits, with code 13 or one of these remarks. */
const NEVER_SETTLED = /unsettled top-level await|Promise resolution is still pending/;

/** How often a run is asked whether a new test has begun. */
const POLL_MS = 100;

/** Runs a command against a replay, for at most `limit` seconds a tape. It leaves no process behind. */
export async function runCommand(
  path: string,
  options: TapeOptions,
  config: Config,
  command: string[],
  limit: number,
): Promise<CommandRun> {
  const suite = await Suite.open(path, { ...options, record: 'none' }, { config, remark: () => {} });
  const start = performance.now();
  const running = startCommand(command, suite.standIn, {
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
  let tapes = 1;
  const poll = setInterval(() => {
    if (suite.tapes.length > tapes) timer.refresh();
    tapes = Math.max(tapes, suite.tapes.length);
  }, POLL_MS);
  const unwatch = onStuck(suite.tapes, options.stallTimeout ?? DEFAULT_STALL_TIMEOUT, () =>
    giveUp('it kept running after the replay had failed'),
  );

  try {
    const exitCode = await running.exited.finally(() => {
      clearTimeout(timer);
      clearInterval(poll);
      unwatch();
    });
    const seconds = (performance.now() - start) / 1000;
    const report = await suite.verify();
    const isNode = basename(command[0]!, '.exe') === 'node';
    if (exitCode !== 0 && ((exitCode === 13 && isNode) || NEVER_SETTLED.test(output))) {
      hang ??= 'it was waiting for a promise that never settles';
    }
    if (report.findings.some(({ rule }) => rule === 'stalled'))
      hang ??= 'it was waiting until the replay gave up';
    const omissions = await Promise.all(suite.tapes.map((tape) => tape.omissions()));
    const isComplete = omissions.every(({ findings }) => findings.length === 0);
    return {
      exitCode,
      seconds,
      hang,
      output: new Privacy(config.redact).hideText(output),
      report,
      isComplete,
      struck: placeOfStrike(suite, report, hang !== undefined),
    };
  } finally {
    forget();
    running.killAll();
    for (const stream of running.child.stdio) stream?.destroy();
    await suite.close();
  }
}

function placeOfStrike({ tapes }: Suite, { findings }: Report, hasHung: boolean): Place | undefined {
  const struck = tapes.filter(({ edits }) => edits.fault?.hasStruck);
  const failed = struck.find(({ file }) => findings.some(({ recording }) => recording === file));
  const tape = failed ?? (hasHung || struck.length === 1 ? struck.at(-1) : undefined);
  if (tape) return { recording: tape.file, line: tape.edits.fault!.line };
  return struck.length > 0 ? {} : undefined;
}
