import { UUID } from '../../protocol/ids.ts';
import { differences } from '../../wire/difference.ts';
import type { Output } from '../play/output.ts';
import type { Player, Reaction } from '../play/player.ts';

const WHOLE_UUID = new RegExp(`^${UUID.source}$`, 'i');

/**
 * The recorded processes that one live process may turn out to be. Processes that start at once do so in no
 * fixed order, and only their traffic tells them apart. So every candidate hears each frame, the first one
 * that still fits answers, and the others take on the ids that it hands out.
 */
export class Cast {
  #players: [Player, ...Player[]];

  constructor(players: [Player, ...Player[]]) {
    this.#players = players;
  }

  get lead(): Player {
    return this.#players[0];
  }

  get players(): readonly Player[] {
    return this.#players;
  }

  /** Whether the client has sent all that one of the candidates needs. */
  get isComplete(): boolean {
    return this.#players.some((player) => player.awaited === undefined);
  }

  cue(act: (player: Player) => Reaction): Reaction {
    if (this.#players.length === 1) return act(this.lead);
    const takes = this.#players.map((player) => ({ player, ...act(player) }));
    const [lead, ...understudies] = takes.filter(({ mismatch }) => !mismatch);
    if (!lead) {
      this.#players = [this.lead];
      return takes[0]!;
    }
    for (const { player, outputs } of understudies) adoptIds(player, outputs, lead.outputs);
    this.#players = [lead.player, ...understudies.map(({ player }) => player)];
    return lead;
  }
}

function adoptIds({ aliases }: Player, own: Output[], sent: Output[]): void {
  const results = (outputs: Output[]) =>
    outputs.flatMap((output) => (output.kind === 'frame' ? [output.frame.result ?? []].flat() : []));
  const names = new Map<string, string>();
  for (const { before, after } of differences(results(own), results(sent))) {
    if (typeof before !== 'string' || typeof after !== 'string') continue;
    if (WHOLE_UUID.test(before) && WHOLE_UUID.test(after)) names.set(aliases.recordedId(before), after);
  }
  for (const [recorded, live] of names) aliases.swap(recorded, aliases.recordedId(live));
}
