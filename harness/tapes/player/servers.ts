import type { Finding } from '../../findings.ts';
import { UUID } from '../../protocol/ids.ts';
import { isClientMade, type RecordedProcess } from '../../recording/format.ts';
import type { Player } from '../../replay/play/player.ts';
import type { Replay } from '../../replay/replay.ts';
import { useIds } from '../../replay/serve/answers.ts';
import { ProcessCandidates, type OtherProcesses } from '../../replay/serve/candidates.ts';
import { Session } from '../../replay/serve/session.ts';
import type { Connection, Exit } from '../../wire/connection.ts';
import type { Frame } from '../../wire/frame.ts';
import { stringifyJson } from '../../wire/json.ts';
import type { Launch } from '../launcher/link.ts';
import { omittedServers } from './omissions.ts';
import { argumentsOf, COMMAND_LINE, commandFrame, isIdle, isServer, type NewPlayer } from './processes.ts';
import { refusal } from './refusal.ts';

/** A recording's servers, and the launches that have played them. */
export class RecordedServers {
  readonly processes: RecordedProcess[];
  readonly #replay: Replay;
  readonly #sessions: ProcessCandidates[] = [];
  readonly #running = new Set<ProcessCandidates>();
  /** The processes that a launch is playing or has played. */
  readonly #taken = new Set<RecordedProcess>();
  /** Recorded ids that the client knows by another name. It may use them with a later server. */
  readonly #liveIds = new Map<string, string>();
  #byFrame: Map<string, RecordedProcess[]> | undefined;

  constructor(replay: Replay) {
    this.#replay = replay;
    this.processes = replay.recording.processes.filter(isServer);
  }

  get launches(): number {
    return this.#sessions.length;
  }

  get isWaiting(): boolean {
    return [...this.#running].some((session) => !session.isComplete);
  }

  async play(
    launch: Launch,
    connection: Connection,
    newPlayer: NewPlayer,
    onFinding: (finding: Finding) => void,
  ): Promise<Exit> {
    const live = commandFrame(launch.args);
    const others: OtherProcesses = {
      list: (frame) => this.#likeliestFirst(frame),
      player: (process) => {
        const player = newPlayer(process);
        useIds(player, this.#liveIds);
        const isCompared = !launch.inProcess && isClientMade(process);
        return !isCompared || player.matcher.match(COMMAND_LINE, commandFrame(argumentsOf(process)), live)
          ? player
          : undefined;
      },
      onSwitch: (from, to, liveIds) => {
        // An idle server that has been passed over would only be passed over again.
        if (!isIdle(from)) this.#taken.delete(from);
        this.#taken.add(to);
        for (const [recorded, id] of liveIds) this.#liveIds.set(recorded, id);
      },
    };

    const first = firstPlayer(others);
    if (!first) {
      const similar = this.processes.map((process) => ({
        player: newPlayer(process),
        frame: commandFrame(argumentsOf(process)),
      }));
      onFinding(refusal(this.#replay, live, similar));
      return { exit: 1 };
    }
    const session = new ProcessCandidates(first, this.processes.length > 1 ? others : undefined);
    this.#taken.add(first.process);
    this.#sessions.push(session);
    this.#running.add(session);
    return new Session(this.#replay, session, connection, { onFinding }).ended.finally(() =>
      this.#running.delete(session),
    );
  }

  omissions(): Finding[] {
    return omittedServers(this.#replay, this.processes, this.#sessions);
  }

  /** Those that hold a frame like this one, then the rest. In each group, those that no launch has taken come first. */
  *#likeliestFirst(frame: Frame | undefined): Generator<RecordedProcess> {
    const alike = (frame && (this.#byFrame ??= indexByFrame(this.processes)).get(outlineOf(frame))) ?? [];
    for (const group of [alike, this.processes]) {
      for (const process of group) if (!this.#taken.has(process)) yield process;
      for (const process of group.toReversed()) if (this.#taken.has(process)) yield process;
    }
  }
}

function firstPlayer(others: OtherProcesses): Player | undefined {
  for (const process of others.list(undefined)) {
    const player = others.player(process);
    if (player) return player;
  }
  return undefined;
}

function indexByFrame(processes: RecordedProcess[]): Map<string, RecordedProcess[]> {
  const index = new Map<string, RecordedProcess[]>();
  for (const process of processes) {
    const outlines = process.entries.flatMap((entry) =>
      entry.kind === 'client' ? outlineOf(entry.frame) : [],
    );
    for (const outline of new Set(outlines)) {
      if (!index.get(outline)?.push(process)) index.set(outline, [process]);
    }
  }
  return index;
}

/** A frame without the ids and paths that usually differ. It only orders a search, so it need not be exact. */
function outlineOf({ method = null, params = null }: Frame): string {
  return stringifyJson([method, params])
    .replace(UUID, '')
    .replace(/"\/[^"]*"/g, '');
}
