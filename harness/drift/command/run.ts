import { setTimeout as sleep } from 'node:timers/promises';
import { onExit } from 'signal-exit';
import { createScratch } from '../../codex/scratch.ts';
import type { Config } from '../../config/config.ts';
import type { Unchecked } from '../../findings.ts';
import { CHECK_FOLDER } from '../../tapes/back-end.ts';
import { RunFolder, type Instructions, type TapeRun } from '../../tapes/checked/run-folder.ts';
import { startCommand, type RunningCommand } from '../../tapes/command.ts';
import type { TapeOptions } from '../../tapes/options.ts';
import { Suite } from '../../tapes/suite.ts';

/** The user's command, and what stands behind the `codex` on its PATH. */
export interface Tests {
  command: string[];
  /** A recording or a folder, as `run` takes it. */
  path: string;
  options: TapeOptions;
  config: Config;
  onOutput?: (text: string) => void;
}

/** In seconds. */
export interface Limits {
  total: number;
  /** With neither output nor traffic. It counts from the first launch, since a build may be silent for long. */
  silence: number;
}

/** How one run of the command went. */
export interface TestRun {
  /** Such as `exited with 1`. A run that passed has none. */
  failure: string | undefined;
  hasHung: boolean;
  seconds: number;
  longestSilence: number;
  /** The end of what it printed. */
  output: string;
  /** Those that got a launch. */
  tapes: TapeRun[];
  unchecked: Unchecked[];
}

const KEPT_OUTPUT = 256 * 1024;
const POLL_MS = 100;
/** A tape waits up to 10 s for a Codex that does not leave. */
const HAND_BACK_MS = 30_000;
const CLEAN_UP_MS = 1000;

/** Runs the command once with real Codex behind every tape. It leaves no process behind, and writes no recording. */
export async function runTests(tests: Tests, instructions: Instructions, limits: Limits): Promise<TestRun> {
  const scratch = createScratch();
  const folder = new RunFolder(scratch.root);
  folder.instruct(instructions);
  // This process's own tapes are opened in the same way as those of the command.
  process.env[CHECK_FOLDER] = folder.path;
  let suite: Suite | undefined;
  let running: RunningCommand | undefined;
  const forget = onExit(() => running?.killAll());
  try {
    suite = await Suite.open(tests.path, tests.options, { config: tests.config, remark: () => {} });
    running = startCommand(tests.command, suite.standIn, {
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: process.platform !== 'win32',
    });
    const output = collectOutput(running, tests.onOutput);
    const { exitCode, hang, ...times } = await waitForEnd(running, limits, () => [
      output.chunks,
      folder.traffic,
    ]);
    const printed = output.text;

    const own = await suite.verify({ saves: false });
    await suite.close();
    const handedBack = await collectTapes(folder, running);
    const unused = own.findings.filter(({ rule }) => rule === 'edit-unused');
    return {
      ...times,
      failure: hang ?? (exitCode === 0 ? undefined : `exited with ${exitCode}`),
      hasHung: hang !== undefined,
      // What a command prints after its server has been taken away says nothing about a hang.
      output: hang ? printed : output.text,
      tapes: handedBack.tapes,
      unchecked: [
        ...own.unchecked,
        ...unused.map(({ recording, message }) => ({ recording, reason: message, substantial: false })),
        ...handedBack.unchecked,
      ],
    };
  } finally {
    delete process.env[CHECK_FOLDER];
    forget();
    running?.killAll();
    for (const stream of running?.child.stdio ?? []) stream?.destroy();
    await suite?.close();
    scratch.remove();
  }
}

function collectOutput({ child }: RunningCommand, onOutput: Tests['onOutput']) {
  const output = { text: '', chunks: 0 };
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      output.text += text;
      if (output.text.length > 2 * KEPT_OUTPUT) output.text = output.text.slice(-KEPT_OUTPUT);
      output.chunks++;
      onOutput?.(text);
    });
  }
  return output;
}

async function waitForEnd(
  { exited }: RunningCommand,
  limits: Limits,
  activity: () => [output: number, traffic: number],
) {
  const start = performance.now();
  let [known, lastChange, longestSilence] = [0, start, 0];
  let timer: NodeJS.Timeout | undefined;
  const hung = new Promise<string>((resolve) => {
    timer = setInterval(() => {
      const [output, traffic] = activity();
      const now = performance.now();
      if (traffic === 0 || output + traffic > known) lastChange = now;
      known = output + traffic;
      longestSilence = Math.max(longestSilence, (now - lastChange) / 1000);
      if (longestSilence > limits.silence)
        resolve(`hung, with no output and no traffic for ${limits.silence} s`);
      if (now - start > limits.total * 1000) resolve(`was still running after ${limits.total} s`);
    }, POLL_MS);
  });
  const end = await Promise.race([exited, hung]).finally(() => clearInterval(timer));
  const [hang, exitCode] = typeof end === 'string' ? [end, undefined] : [undefined, end];
  return { exitCode, hang, seconds: (performance.now() - start) / 1000, longestSilence };
}

/** A tape server may outlive the tests, or be a part of a command that hangs. */
async function collectTapes(folder: RunFolder, { child }: RunningCommand) {
  folder.end();
  const opened = folder.tapes();
  const isGone = ({ pid }: { pid: number }) => pid === process.pid || !isAlive(pid);
  await until(() => opened.every((tape) => tape.isClosed() || isGone(tape)), HAND_BACK_MS);
  child.kill('SIGTERM');
  await until(() => opened.every(isGone), CLEAN_UP_MS);

  const tapes = opened.filter(({ isClosed }) => isClosed()).map(({ run }) => run());
  const used = tapes.filter(({ launches }) => launches.length > 0);
  const lost = opened.filter(({ isClosed }) => !isClosed()).map(({ file }) => file);
  const listed = (files: string[], reason: string) =>
    files.map((recording) => ({ recording, reason, substantial: false }));
  return {
    tapes: used,
    unchecked: [
      ...used.flatMap(({ unchecked }) => unchecked),
      ...listed(lost, 'its tape server was killed, so its traffic is not known'),
      ...listed(folder.served(), '`codex-tape serve` replayed it, so its client did not meet the release'),
    ],
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function until(holds: () => boolean, ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  while (!holds() && performance.now() < deadline) await sleep(10);
}
