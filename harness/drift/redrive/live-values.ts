import type { Message } from '../../conversation/model.ts';
import { holdsIds, UUID } from '../../protocol/ids.ts';
import { PIXEL } from '../../backend/script.ts';
import { writeFiles } from '../../record/home.ts';
import { differences } from '../../wire/difference.ts';
import type { Frame } from '../../wire/frame.ts';
import type { Json, JsonObject } from '../../wire/json.ts';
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

  /** For an id that no response hands out, such as that of a sub-agent's thread. */
  bind(recorded: string, live: string): void {
    if (!this.#live.has(recorded)) this.#live.set(recorded, live);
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

function uuidsIn(value: Json | undefined): string[] {
  return JSON.stringify(value)?.match(UUID) ?? [];
}
