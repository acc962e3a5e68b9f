import type { MatchConfig } from '../../config/config.ts';
import type { Message } from '../../conversation/model.ts';
import type { RecordedProcess, Recording } from '../../recording/format.ts';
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
  /** Recorded folders, each with the live one that takes its place. */
  folders: Binding[];
}

/**
 * Replays one recorded process. Frames go in, and outputs and mismatches come out; it has no clock and does no I/O.
 * Making one is cheap, and so is using its matcher: the process is planned only when a player of it starts to play.
 */
export class Player {
  readonly process: RecordedProcess;
  readonly matcher: Matcher;
  readonly aliases = new Aliases();
  /** The live working directories that took the place of recorded ones. */
  readonly directories = new Set<string>();
  readonly #match: MatchConfig;
  #started: Playback | undefined;

  constructor(process: RecordedProcess, { recording, match, privacy, folders }: PlayerOptions) {
    this.process = process;
    this.matcher = new Matcher(recording, match, new LiveValues(folders), privacy);
    this.#match = match;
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
