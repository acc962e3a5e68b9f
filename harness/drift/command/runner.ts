import { join, resolve } from 'node:path';
import { tmpdir } from 'node:os';
import stringify from 'fast-json-stable-stringify';
import type { Release } from '../../codex/release.ts';
import { TapeError } from '../../errors.ts';
import { realPath } from '../../files.ts';
import { NEVER_SPAWNED_HINT } from '../../tapes/back-end.ts';
import type { RunPlan } from '../../tapes/checked/run-folder.ts';
import { quote } from '../../wire/shell.ts';
import { scriptOfAll } from './recordings.ts';
import { runTests, type TestRun, type Limits, type Tests } from './run.ts';

export interface RunnerOptions extends Omit<Tests, 'path'> {
  /** The paths that the user gave, and the recordings in them. */
  paths: string[];
  recordings: string[];
  /** Seconds for each run, in place of the limits that follow from the runs so far. */
  timeout?: number;
  onProgress: (line: string) => void;
}

/** The seconds of silence after which a run counts as hung, until one that has passed shows that fewer will do. */
const SILENCE = { most: 60, least: 10, timesLongest: 3 };
const TOTAL = { seconds: 60, timesLongest: 10 };

/** Runs the user's command, one run at a time since tests share files and ports, and remembers each run. */
export class Runner {
  /** The command, as it would be typed. */
  readonly commandLine: string;
  readonly #options: RunnerOptions;
  readonly #model: string | undefined;
  readonly #runs = new Map<string, TestRun[]>();
  readonly #longest = { seconds: 0, silence: 0 };

  constructor(options: RunnerOptions) {
    const { model } = options.options;
    const script = typeof model === 'string' ? model : scriptOfAll(options.recordings);
    this.commandLine = options.command.map(quote).join(' ');
    this.#options = options;
    this.#model = script && resolve(script);
  }

  /** The runs so far with this plan. */
  runsOf(plan: RunPlan): TestRun[] {
    const key = stringify(plan);
    return this.#runs.get(key) ?? this.#runs.set(key, []).get(key)!;
  }

  tally(plan: RunPlan): { passed: TestRun[]; failed: TestRun[] } {
    const runs = this.runsOf(plan);
    return { passed: runs.filter((run) => !hasFailed(run)), failed: runs.filter(hasFailed) };
  }

  /** Whether the command fails this many times and never passes. Earlier runs count. */
  async alwaysFails(plan: RunPlan, times: number): Promise<boolean> {
    const runs = this.runsOf(plan);
    while (runs.length < times && runs.every(hasFailed)) await this.run(plan);
    return runs.every(hasFailed);
  }

  async run(plan: RunPlan): Promise<TestRun> {
    const run = await this.runOnce(plan, nameOf(plan));
    this.runsOf(plan).push(run);
    return run;
  }

  /** A run that is not remembered. */
  async runOnce(plan: RunPlan, name: string): Promise<TestRun> {
    const { paths, onProgress } = this.#options;
    const instructions = { ...plan, project: realPath('.'), model: this.#model };
    const tests = { ...this.#options, path: paths[0] ?? unnamedTape() };
    const run = await runTests(tests, instructions, this.#limits());
    onProgress(`${name}: ${run.failure ?? 'passed'} (${run.seconds.toFixed(1)} s)`);
    if (hasFailed(run)) return run;

    const asPlanned = run.tapes.filter(({ processes }) => plan.replays || processes.length > 0);
    if (asPlanned.every(({ launches }) => launches.every(({ isProbe }) => isProbe))) {
      throw new TapeError(
        'unavailable',
        `\`${this.commandLine}\` passed without starting Codex, so it checked nothing`,
        {
          hint: `${NEVER_SPAWNED_HINT}\nTests that open tapes themselves need the variable CODEX_TAPE_CHECK to reach them.`,
        },
      );
    }
    this.#longest.seconds = Math.max(this.#longest.seconds, run.seconds);
    this.#longest.silence = Math.max(this.#longest.silence, run.longestSilence);
    return run;
  }

  #limits(): Limits {
    const { timeout } = this.#options;
    const { seconds, silence } = this.#longest;
    if (timeout !== undefined) return { total: timeout || Infinity, silence: Infinity };
    if (seconds === 0) return { total: Infinity, silence: SILENCE.most };
    return {
      total: Math.ceil(TOTAL.seconds + TOTAL.timesLongest * seconds),
      silence: Math.ceil(SILENCE.least + SILENCE.timesLongest * silence),
    };
  }
}

export function hasFailed({ failure }: TestRun): boolean {
  return failure !== undefined;
}

/** A binary that was named by its path may have the version of the release that it is held against. */
export function labelOf({ version, key }: Release): string {
  return key === version ? version : `${version} (local binary)`;
}

function nameOf({ release, upgrade }: RunPlan): string {
  return `Codex ${labelOf(release)}${upgrade ? ` on threads of ${upgrade.from.version}` : ''}`;
}

/** A file that does not exist, for the launches of a suite with no recordings. They all share one home. */
function unnamedTape(): string {
  return join(tmpdir(), `codex-tape-${process.pid}-none`, 'codex on PATH');
}
