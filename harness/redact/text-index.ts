/** How many characters in a row are indexed together. */
const RUN = 6;

/** One text in which many values are looked up. Reading it again for each would be quadratic. */
export class TextIndex {
  readonly text: string;
  /** By the hash of a run: how often it occurs, and its last place. `#earlier` leads from there to the others. */
  readonly #counts: Int32Array;
  readonly #last: Int32Array;
  readonly #earlier: Int32Array;

  constructor(text: string) {
    this.text = text;
    this.#counts = new Int32Array(text.length + 1);
    this.#last = new Int32Array(text.length + 1).fill(-1);
    this.#earlier = new Int32Array(text.length);
    for (let at = 0; at + RUN <= text.length; at++) {
      const hash = this.#hashAt(text, at);
      this.#earlier[at] = this.#last[hash]!;
      this.#last[hash] = at;
      this.#counts[hash]!++;
    }
  }

  /** Whether the value occurs at a place that `accept` takes. */
  some(value: string, accept: (start: number) => boolean): boolean {
    const { text } = this;
    if (value.length < RUN) {
      for (let at = -1; (at = text.indexOf(value, at + 1)) !== -1;) if (accept(at)) return true;
      return false;
    }
    let rarest = 0;
    const countAt = (offset: number) => this.#counts[this.#hashAt(value, offset)]!;
    for (let offset = 1; offset + RUN <= value.length; offset++)
      if (countAt(offset) < countAt(rarest)) rarest = offset;
    for (let at = this.#last[this.#hashAt(value, rarest)]!; at >= rarest; at = this.#earlier[at]!) {
      if (text.startsWith(value, at - rarest) && accept(at - rarest)) return true;
    }
    return false;
  }

  #hashAt(text: string, start: number): number {
    let hash = 0;
    for (let at = start; at < start + RUN; at++)
      hash = (Math.imul(hash, 0x01000193) + text.charCodeAt(at)) | 0;
    return (hash >>> 1) % this.#counts.length;
  }
}
