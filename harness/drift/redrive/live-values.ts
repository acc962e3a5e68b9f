import type { Message, Turn } from '../../conversation/model.ts';
import { holdsIds, spawnedThreadIdsOf, UUID } from '../../protocol/ids.ts';
import { PIXEL } from '../../backend/script.ts';
import { writeFiles } from '../../record/home/write-files.ts';
import { differences } from '../../wire/difference.ts';
import type { Frame } from '../../wire/frame.ts';
import { valueAt, type Json, type JsonObject } from '../../wire/json.ts';
import { confinePaths } from './sanitise.ts';

/** An id up to this length is a name, such as a model's, unless it is known to be a thread's or a turn's. */
const SHORT_NAME = 20;

/** The ids, files and cursors that Codex handed out when it was recorded, and what they are in this run. */
export class LiveValues {
  readonly #workspace: string;
  readonly #live = new Map<string, string>();
  /** The ids that only a request which failed in this run would have introduced. */
  readonly #lost = new Set<string>();

  constructor(workspace: string) {
    this.#workspace = workspace;
  }

  /** Learns from the live response to a recorded request. */
  learn(recorded: Message, response: Frame): void {
    if (response.error !== undefined) return this.lose(recorded);
    const own = ownIdsOf(recorded);
    for (const { path, before, after } of differences(
      recorded.response?.entry.frame.result,
      response.result,
    )) {
      if (typeof before !== 'string' || typeof after !== 'string' || this.#live.has(before)) continue;
      const isHandedOut = holdsIds(path, before) || String(path.at(-1)).endsWith('Cursor');
      if (isHandedOut && (before.length > SHORT_NAME || own.includes(before))) this.#live.set(before, after);
    }
  }

  /** No response hands out the thread of a sub-agent, so those of a turn are paired in order. */
  learnAgents(recorded: Turn, live: Turn | undefined): void {
    const liveIds = live ? agentsOf(live) : [];
    for (const [index, id] of agentsOf(recorded).slice(0, liveIds.length).entries())
      this.#live.set(id, liveIds[index]!);
  }

  lose(recorded: Message): void {
    const known = new Set([...uuidsIn(recorded.entry.frame), recorded.named?.id]);
    for (const id of [...uuidsIn(recorded.response?.entry.frame.result), ...ownIdsOf(recorded)]) {
      if (!known.has(id) && !this.#live.has(id)) this.#lost.add(id);
    }
  }

  needsLostValue({ entry, named }: Message): boolean {
    return [...uuidsIn(entry.frame), named?.id ?? ''].some((id) => this.#lost.has(id));
  }

  /** A recording names its files and does not hold them, so each is made: as one black pixel, or empty. */
  translate<T extends JsonObject>(frame: T): T {
    return confinePaths(frame, this.#workspace, this.#live, (name) =>
      writeFiles(this.#workspace, {
        [name]: /\.(png|jpe?g|gif|webp)$/i.test(name) ? Buffer.from(PIXEL, 'base64') : '',
      }),
    );
  }
}

function ownIdsOf({ opened, turn }: Message): string[] {
  return [opened?.id ?? [], turn?.id ?? []].flat();
}

function agentsOf({ items }: Turn): string[] {
  return [...items.values()].flatMap(({ completed }) =>
    spawnedThreadIdsOf(valueAt(completed?.entry.frame, 'params', 'item')),
  );
}

function uuidsIn(value: Json | undefined): string[] {
  return JSON.stringify(value)?.match(UUID) ?? [];
}
