import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Release } from '../../codex/release.ts';
import type { Edit } from '../../edits/edit.ts';
import type { Unchecked } from '../../findings.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import { parseJson, stringifyJson, type Json } from '../../wire/json.ts';
import type { Substitution } from './substitution.ts';

/** What stands behind every tape in one run of the user's command. */
export interface RunPlan {
  release: Release;
  /** Values that take the place of the server's own. */
  substitutions?: Substitution[];
  /** A tape that has a recording is replayed, since that is quicker. */
  replays?: boolean;
  /** By the id of a tape, how many of its first launches get the older release. */
  upgrade?: { from: Release; launches: Record<string, number> };
}

export interface Instructions extends RunPlan {
  /** The folder that tapes are named from. */
  project: string;
  /** The script for a tape that has none of its own. */
  model?: string;
}

/** What a tape hands back when it closes. */
export interface TapeRun {
  file: string;
  /** The same in every run, and different for one file that is opened with other options. */
  id: string;
  launches: LaunchFacts[];
  /** Real Codex's side of each launch, redacted and without the edits. A replay has none. */
  processes: RecordedProcess[];
  edits: Edit[];
  /** The substitutions that changed a frame, by their index in the plan. */
  applied: number[];
  unchecked: Unchecked[];
}

export interface LaunchFacts {
  test: string;
  /** It asked only for help or the version. */
  isProbe: boolean;
  /** The client was still using an earlier launch. */
  overlaps: boolean;
}

/** The folder through which `check` talks to the tape servers below one run of the command, in any process. */
export class RunFolder {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  instruct(instructions: Instructions): void {
    this.#write('instructions', instructions);
  }

  instructions(): Instructions {
    return this.#read('instructions');
  }

  /** Announces an open tape, and gives the function that hands back its run. */
  open(file: string): (run: TapeRun) => void {
    const name = `${String(process.hrtime.bigint()).padStart(24, '0')}-${process.pid}`;
    this.#write(`${name}.open`, { file, pid: process.pid });
    return (run) => this.#write(`${name}.closed`, run);
  }

  /** Each tape, in the order in which they were opened. */
  tapes(): { file: string; pid: number; isClosed: () => boolean; run: () => TapeRun }[] {
    const names = readdirSync(this.path).flatMap((name) => /^(.+)\.open$/.exec(name)?.[1] ?? []);
    return names.sort().map((name) => ({
      ...this.#read<{ file: string; pid: number }>(`${name}.open`),
      isClosed: () => existsSync(join(this.path, `${name}.closed`)),
      run: () => this.#read(`${name}.closed`),
    }));
  }

  /** `serve` only ever replays, and the check has to say so. */
  noteServed(file: string): void {
    this.#write(`${process.pid}.served`, { file });
  }

  served(): string[] {
    const names = readdirSync(this.path).filter((name) => name.endsWith('.served'));
    return [...new Set(names.map((name) => this.#read<{ file: string }>(name).file))];
  }

  noteTraffic(): void {
    appendFileSync(join(this.path, 'traffic'), '.');
  }

  /** Grows while any tape has traffic. */
  get traffic(): number {
    return statSync(join(this.path, 'traffic'), { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Tells the tapes that are still open to hand back what they have. */
  end(): void {
    rmSync(join(this.path, 'instructions'), { force: true });
  }

  get hasEnded(): boolean {
    return !existsSync(join(this.path, 'instructions'));
  }

  /** Another process may look at any time, so a file appears whole. Once the folder has gone, nobody listens. */
  #write(name: string, value: object): void {
    if (!existsSync(this.path)) return;
    const file = join(this.path, name);
    writeFileSync(`${file}.part`, stringifyJson(value as Json));
    renameSync(`${file}.part`, file);
  }

  #read<Value>(name: string): Value {
    return parseJson(readFileSync(join(this.path, name), 'utf8')) as Value;
  }
}
