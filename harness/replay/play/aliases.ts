import { UUID, UUID_LENGTH } from '../../protocol/ids.ts';
import type { Frame } from '../../wire/frame.ts';
import { mapStrings } from '../../wire/json.ts';

/** Server-made ids that the client knows under the name of another recorded id. It is a permutation. */
export class Aliases {
  readonly #live = new Map<string, string>();
  readonly #recorded = new Map<string, string>();

  /** Two recorded ids trade their live names. */
  swap(a: string, b: string): void {
    const [liveA, liveB] = [this.#live.get(a) ?? a, this.#live.get(b) ?? b];
    this.#live.set(a, liveB).set(b, liveA);
    this.#recorded.set(liveB, a).set(liveA, b);
  }

  recordedId(live: string): string {
    return this.#recorded.get(live) ?? live;
  }

  toLive(frame: Frame): Frame {
    return rename(frame, this.#live);
  }

  liveText(text: string): string {
    return this.#live.size === 0 ? text : renameIn(text, this.#live);
  }

  toRecorded(frame: Frame): Frame {
    return rename(frame, this.#recorded);
  }
}

function rename(frame: Frame, names: Map<string, string>): Frame {
  if (names.size === 0) return frame;
  return mapStrings(frame, (text) => renameIn(text, names));
}

function renameIn(text: string, names: Map<string, string>): string {
  return (
    names.get(text) ?? (text.length > UUID_LENGTH ? text.replace(UUID, (id) => names.get(id) ?? id) : text)
  );
}
