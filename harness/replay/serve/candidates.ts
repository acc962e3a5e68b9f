import type { RecordedProcess } from '../../recording/format.ts';
import type { Frame } from '../../wire/frame.ts';
import type { Output } from '../play/output.ts';
import type { Player, Reaction } from '../play/player.ts';
import { adoptIds, firstContradiction, type Contradiction } from './answers.ts';

/** The other recorded processes that a launch may turn out to be. */
export interface OtherProcesses {
  /** The likeliest first, given the frame that the active process did not take. */
  list(frame: Frame | undefined): Iterable<RecordedProcess>;
  /** A new player, unless the launch's command line rules the process out. */
  player(process: RecordedProcess): Player | undefined;
  /** The launch has turned out to be `to`, and the client knows some of its recorded ids by other names. */
  onSwitch(from: RecordedProcess, to: RecordedProcess, liveIds: Map<string, string>): void;
}

type Action = (player: Player) => Reaction;

/** Another process's player, after it has been given all that has happened so far. */
interface CaughtUp {
  player: Player;
  liveIds: Map<string, string>;
  contradiction: Contradiction | undefined;
}

/**
 * The recorded processes that one live process may be. Processes that start at once do so in no fixed order,
 * and only their traffic tells them apart. One of them is active and answers the client. Only when a frame does
 * not fit it are the others given the traffic so far, so a launch does not pay for the size of the file.
 */
export class ProcessCandidates {
  #active: Player;
  #others: OtherProcesses | undefined;
  readonly #history: { action: Action; outputs: Output[] }[] = [];
  readonly #ruledOut = new Set<RecordedProcess>();

  constructor(active: Player, others?: OtherProcesses) {
    this.#active = active;
    this.#others = others;
  }

  get active(): Player {
    return this.#active;
  }

  /** Whether the client has sent all that one of the candidates needs. This may search them all. */
  get isComplete(): boolean {
    if (this.#active.awaited === undefined) return true;
    for (const process of this.#others?.list(undefined) ?? []) if (this.completes(process)) return true;
    return false;
  }

  /** Whether the client has sent all that this process needs, and has been given that process's answers. */
  completes(process: RecordedProcess): boolean {
    if (process === this.#active.process) return this.#active.awaited === undefined;
    const other = this.#catchUp(process);
    return other !== undefined && !other.contradiction && other.player.awaited === undefined;
  }

  /** Has the active player act. If that gives a mismatch, a process for which it does not takes its place. */
  apply(action: Action, frame?: Frame): Reaction & { contradiction?: Contradiction } {
    const own = action(this.#active);
    const reaction = (own.mismatch && this.#switch(action, frame)) ?? own;
    // After a mismatch the verdict stands, so there is nothing more to search for.
    if (reaction.mismatch) this.#others = undefined;
    if (this.#others) this.#history.push({ action, outputs: reaction.outputs });
    return reaction;
  }

  #switch(action: Action, frame: Frame | undefined) {
    let best: (CaughtUp & { reaction: Reaction }) | undefined;
    this.#ruledOut.add(this.#active.process);
    for (const process of this.#others?.list(frame) ?? []) {
      const other = this.#catchUp(process);
      const reaction = other && action(other.player);
      if (!other || !reaction || reaction.mismatch) this.#ruledOut.add(process);
      else if (!best || !other.contradiction) best = { ...other, reaction };
      if (best && !best.contradiction) break;
    }
    if (!best) return undefined;
    this.#others?.onSwitch(this.#active.process, best.player.process, best.liveIds);
    this.#active = best.player;
    return { ...best.reaction, contradiction: best.contradiction };
  }

  #catchUp(process: RecordedProcess): CaughtUp | undefined {
    const player = this.#ruledOut.has(process) ? undefined : this.#others?.player(process);
    if (!player) return undefined;
    const liveIds = new Map<string, string>();
    const own: Output[][] = [];
    for (const { action, outputs: given } of this.#history) {
      const { outputs, mismatch } = action(player);
      if (mismatch) return void this.#ruledOut.add(process);
      for (const [recorded, live] of adoptIds(player, outputs, given)) liveIds.set(recorded, live);
      own.push(outputs);
    }
    const given = this.#history.flatMap(({ outputs }) => outputs);
    return { player, liveIds, contradiction: firstContradiction(own.flat(), given) };
  }
}
