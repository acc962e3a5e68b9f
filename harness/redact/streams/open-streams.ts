import { completedOwnerOf } from '../../protocol/deltas.ts';
import type { JsonObject } from '../../wire/json.ts';
import type { Detector } from '../detector.ts';
import { NOTES, type Chunk } from './chunk.ts';
import { Stream, type PendingChunk, type Substitute } from './stream.ts';

/** The streams that are open, by owner and channel. */
export class OpenStreams {
  readonly #open = new Map<string, { last: number; channels: Map<string, Stream> }>();
  readonly #create: () => Stream;
  /** For each owner that has ended, the index of the line that held its last chunk. */
  readonly ends = new Set<number>();

  constructor(detector: Detector, substitute: Substitute) {
    this.#create = () => new Stream(detector, substitute);
  }

  push({ owner, channel }: Chunk, index: number, chunk: PendingChunk): void {
    let open = this.#open.get(owner);
    if (!open) this.#open.set(owner, (open = { last: index, channels: new Map() }));
    open.last = index;
    let stream = open.channels.get(channel);
    if (!stream) open.channels.set(channel, (stream = this.#create()));
    stream.push(chunk);
  }

  /** Ends what a line shows to be over. Only notes that follow each other are read as one text. */
  endAt(line: JsonObject): void {
    if (line._meta !== undefined) return this.endAll();
    if (line._note === undefined) this.end(NOTES);
    const owner = completedOwnerOf(line);
    if (owner !== undefined) this.end(owner);
  }

  end(owner: string): void {
    const open = this.#open.get(owner);
    if (!open) return;
    this.#open.delete(owner);
    this.ends.add(open.last);
    for (const stream of open.channels.values()) stream.end();
  }

  endAll(): void {
    for (const owner of this.#open.keys()) this.end(owner);
  }
}
