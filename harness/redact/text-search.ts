/** The shortest text that can be looked for. */
export const SHORTEST_TEXT = 3;

const HASH_MASK = 0x3ffff;
const HEAD = 64;

/**
 * Finds any number of texts in one pass. A regular expression would have to be compiled again for each text that
 * is learnt, and one search for each text is quadratic in a recording with an id in every frame.
 */
export class TextSearch<T> {
  /** By the hash of three characters, the lengths of the heads that start with them. */
  readonly #lengths = new Map<number, Set<number>>();
  readonly #hasHash = new Uint8Array(HASH_MASK + 1);
  readonly #byHead = new Map<string, Map<string, T>>();

  /** A text that is there already keeps its meaning. */
  add(needle: string, meaning: T): void {
    if (needle.length < SHORTEST_TEXT) return;
    const head = needle.slice(0, HEAD);
    const hash = hashAt(head, 0);
    this.#hasHash[hash] = 1;
    this.#lengths.set(hash, (this.#lengths.get(hash) ?? new Set<number>()).add(head.length));
    const needles = this.#byHead.get(head) ?? new Map<string, T>();
    if (!needles.has(needle)) this.#byHead.set(head, needles.set(needle, meaning));
  }

  /** Calls back for each occurrence. The search goes on behind the longest one that `accept` takes. */
  search(text: string, accept: (start: number, end: number, meaning: T) => boolean): void {
    if (this.#byHead.size === 0) return;
    let covered = 0;
    for (let start = -1; (start = nextCandidate(text, Math.max(start + 1, covered), this.#hasHash)) !== -1;) {
      for (const length of this.#lengths.get(hashAt(text, start))!) {
        for (const [needle, meaning] of this.#byHead.get(text.slice(start, start + length)) ?? []) {
          const end = start + needle.length;
          if (end > covered && text.startsWith(needle, start) && accept(start, end, meaning)) covered = end;
        }
      }
    }
  }
}

function nextCandidate(text: string, from: number, hasHash: Uint8Array): number {
  let hash = roll(text.charCodeAt(from), text.charCodeAt(from + 1));
  for (let at = from + 2, { length } = text; at < length; at++) {
    hash = roll(hash, text.charCodeAt(at));
    if (hasHash[hash] === 1) return at - 2;
  }
  return -1;
}

function hashAt(text: string, at: number): number {
  return roll(roll(text.charCodeAt(at), text.charCodeAt(at + 1)), text.charCodeAt(at + 2));
}

/** Eighteen bits, six to a character, so a character drops out after three steps. */
function roll(hash: number, code: number): number {
  return ((hash << 6) ^ code) & HASH_MASK;
}
