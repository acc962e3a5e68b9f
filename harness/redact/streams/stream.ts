import type { Detector } from '../detector.ts';
import type { Span } from '../span.ts';

/** One chunk of a streamed text. */
export interface PendingChunk {
  text: string;
  /** Gets the rewritten chunk and the spans that touched it, once enough of what follows it is known. */
  done(text: string, replaced: Span[]): void;
}

export type Substitute = (span: Span, text: string) => string | undefined;

const WINDOW = 65_536;
/** How much text must follow a place before anything that starts there is sure to be recognised. */
const LOOKAHEAD = 8192;
/** How much of the text before a place can decide what starts there. */
const LOOKBEHIND = 512;

/**
 * Rewrites a text that arrives in chunks as if it had come whole. A placeholder goes into the chunk in which
 * its value starts, and the later chunks lose their part of the value.
 */
export class Stream {
  readonly #detector: Detector;
  readonly #substitute: Substitute;
  #chunks: PendingChunk[] = [];
  /** The end of what has been released, then the chunks. */
  #text = '';
  #released = 0;
  /** How much more text to wait for. Counting what arrives gives both passes the same windows to search. */
  #wanted = WINDOW;

  constructor(detector: Detector, substitute: Substitute) {
    this.#detector = detector;
    this.#substitute = substitute;
  }

  push(chunk: PendingChunk): void {
    this.#chunks.push(chunk);
    this.#text += chunk.text;
    this.#wanted -= chunk.text.length;
    if (this.#wanted < 0) this.#settle(this.#text.length - Math.max(LOOKAHEAD, this.#detector.known.longest));
  }

  end(): void {
    this.#settle(Infinity);
  }

  /** Releases the chunks before `limit`, but for those that share a span with a later one. */
  #settle(limit: number): void {
    const text = this.#text;
    const spans = this.#detector.find(text).filter(({ start }) => start >= this.#released);
    const ready = this.#chunks.splice(0, this.#countReady(spans, limit));
    const end = ready.reduce((at, chunk) => at + chunk.text.length, this.#released);
    const edits = spans.flatMap((span) => {
      const replacement =
        span.start < end ? this.#substitute(span, text.slice(span.start, span.end)) : undefined;
      return replacement === undefined ? [] : [{ span, replacement }];
    });
    let next = 0;
    for (const chunk of ready) {
      const [from, to] = [this.#released, (this.#released += chunk.text.length)];
      const replaced: Span[] = [];
      let [result, copied] = ['', from];
      for (let edit; (edit = edits[next]) && edit.span.start < to; next++) {
        const { span, replacement } = edit;
        if (span.start >= from) result += text.slice(copied, span.start) + replacement;
        replaced.push(span);
        copied = span.end;
        if (span.end > to) break;
      }
      chunk.done(replaced.length > 0 ? result + text.slice(copied, to) : chunk.text, replaced);
    }
    const dropped = Math.max(0, this.#released - LOOKBEHIND);
    this.#text = text.slice(dropped);
    this.#released -= dropped;
    // Waiting for twice as much keeps the work linear when one span will not end.
    this.#wanted = Math.max(WINDOW, this.#text.length);
  }

  #countReady(spans: Span[], limit: number): number {
    let [ready, end, next] = [0, this.#released, 0];
    for (const [index, { text }] of this.#chunks.entries()) {
      end += text.length;
      if (end > limit) break;
      while (next < spans.length && spans[next]!.end <= end) next++;
      if (next === spans.length || spans[next]!.start >= end) ready = index + 1;
    }
    return ready;
  }
}
