import type { MatchConfig } from '../../config/config.ts';
import type { Message } from '../../conversation/model.ts';
import { folderIn, WORKSPACE } from '../../protocol/placeholders.ts';
import { isClientMade, type RecordedProcess, type Recording } from '../../recording/format.ts';
import { respell } from '../../redact/patterns/folders.ts';
import type { Frame } from '../../wire/frame.ts';
import { LiveValues, type Binding } from '../match/live-values.ts';
import { Matcher } from '../match/matcher.ts';
import type { Privacy } from '../match/privacy.ts';
import type { ClientNode } from '../plan/graph.ts';
import { planOf } from '../plan/plan.ts';
import { Aliases } from './aliases.ts';
import type { Output } from './output.ts';
import { Playback, type Reaction } from './playback.ts';

export type { Reaction };

export interface PlayerOptions {
  recording: Recording;
  match: MatchConfig;
  privacy: Privacy;
  /** Without them, nothing is known about where the client runs. */
  folders: LiveFolders | undefined;
}

/** Where a launch runs on this machine. */
export interface LiveFolders {
  project: string;
  /** The launch's own working directory. */
  cwd: string;
  /** The `CODEX_HOME` that the client set. */
  codexHome?: string;
}

/**
 * Replays one recorded process. Frames go in, and outputs and mismatches come out; it has no clock and does no I/O.
 * Making one is cheap, and so is using its matcher: the process is planned only when a player of it starts to play.
 */
export class Player {
  readonly process: RecordedProcess;
  readonly matcher: Matcher;
  readonly aliases = new Aliases();
  /** The launch's recorded and live working directories, if the one cannot stand for the other. */
  readonly misplaced: Binding | undefined;
  /** The live project, and the working directories that took the place of recorded ones. */
  readonly directories = new Set<string>();
  readonly #match: MatchConfig;
  #started: Playback | undefined;

  constructor(process: RecordedProcess, { recording, match, privacy, folders }: PlayerOptions) {
    this.process = process;
    this.#match = match;
    const { meta } = process;
    const workspace = respell(folderIn(meta, WORKSPACE), meta.cwd ?? '/');
    const launch: Binding | undefined = folders && [meta.cwd ?? workspace, folders.cwd];
    const project = isClientMade(process) ? folders?.project : undefined;
    const home = meta.testHome ? meta.env_extra?.CODEX_HOME : undefined;

    const assumed: Binding[] = folders ? [[workspace, folders.project]] : [];
    if (launch && project === undefined) assumed.push(launch);
    if (home && folders?.codexHome) assumed.push([home, folders.codexHome]);
    const values = new LiveValues(assumed);
    this.matcher = new Matcher(match, { recording, process, values, privacy, project });

    const isInPlace =
      !launch || values.livePath(launch[0]) === launch[1] || this.matcher.matchDirectory(...launch);
    this.misplaced = isInPlace ? undefined : launch;
    if (folders) this.directories.add(isInPlace ? folders.cwd : folders.project).add(folders.project);
  }

  /** The first frame that the client still has to send. */
  get awaited(): ClientNode | undefined {
    return this.#playback.awaited;
  }

  /** The client's latest request, if the recording has no response to it. */
  get unanswered(): Message | undefined {
    const { last } = this.#playback;
    return last?.message.kind === 'request' && !last.reply ? last.message : undefined;
  }

  /** The line that the replay has reached. */
  get line(): number {
    return this.#playback.line;
  }

  /** Whether `relax` has anything to send. */
  get isWithholding(): boolean {
    return this.#playback.isWithholding;
  }

  /** What the server writes before the client does. Call it first. */
  start(): Output[] {
    return this.#playback.start();
  }

  /** Stops waiting for the client to keep to the file's order. Call it when the client has gone quiet. */
  relax(): Output[] {
    return this.#playback.relax();
  }

  receive(live: Frame): Reaction {
    return this.#playback.receive(live);
  }

  /**
   * An edit has answered this request with an error. The recorded request that it matches is no longer required, nor
   * is what follows from it. The client may still send it again.
   */
  answeredElsewhere(request: Frame): Output[] {
    return this.#playback.answeredElsewhere(request);
  }

  /** A line that is not a frame. Codex skips it, but it counts as a change in the client unless it was recorded. */
  receiveLine(text: string): Reaction {
    const known = this.process.entries.some((entry) => entry.kind === 'note' && entry.note.stdin === text);
    return { outputs: [], mismatch: known ? undefined : { rule: 'bad-line', text, line: this.line } };
  }

  get #playback(): Playback {
    return (this.#started ??= new Playback(planOf(this.process, this.#match), this));
  }
}
