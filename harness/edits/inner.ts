import { EventEmitter } from 'node:events';
import { PassThrough, Writable } from 'node:stream';
import type { Connection, ConnectionEvents } from '../wire/connection.ts';
import type { Frame } from '../wire/frame.ts';
import { MAX_LINE_BYTES } from '../wire/lines.ts';

const NEWLINE = 10;

/** Cuts bytes into lines that keep their endings, so that what no edit touches can be passed on exactly. */
export class ByteLines {
  #rest: Buffer[] = [];
  #restBytes = 0;

  /** A line past the limit is handed on in parts, for the other side to refuse. */
  cut(chunk: Buffer): Buffer[] {
    const lines: Buffer[] = [];
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      this.#rest.push(chunk.subarray(start, end));
      this.#restBytes += end - start;
      if (chunk[end - 1] === NEWLINE || this.#restBytes > MAX_LINE_BYTES) lines.push(...this.end());
      start = end;
    }
    return lines;
  }

  /** The last line, if it has no ending. */
  end(): Buffer[] {
    const parts = this.#rest;
    this.#rest = [];
    this.#restBytes = 0;
    return parts.length > 1 ? [Buffer.concat(parts)] : parts;
  }
}

/** Bytes for the server, a request that an edit has answered, or the end of the input. */
export type Input = Buffer | { answered: Frame } | 'end';

/** The connection that the server behind the edits gets. */
export class InnerConnection implements Connection {
  readonly input = new PassThrough();
  readonly output: Writable;
  readonly errors: Writable;
  readonly transport: Connection['transport'];
  readonly events = new EventEmitter<ConnectionEvents>();
  readonly #inputs: Input[] = [];

  constructor({ transport }: Connection, sinks: Record<'output' | 'errors', Sink>) {
    this.transport = transport;
    this.output = new Writable({ write: (chunk: Buffer, _, done) => sinks.output(chunk, () => done()) });
    this.errors = new Writable({ write: (chunk: Buffer, _, done) => sinks.errors(chunk, () => done()) });
  }

  send(inputs: Input[]): void {
    const isBusy = this.#inputs.length > 0;
    for (const input of inputs) this.#inputs.push(input);
    if (!isBusy) this.#deliver();
  }

  /** Calls back once all that the server has written so far has come through `output`. */
  afterOutput(callback: () => void): void {
    if (this.output.writableLength === 0) callback();
    else this.output.write('', callback);
  }

  #deliver(): void {
    for (let next; (next = this.#inputs[0]); this.#inputs.shift()) {
      if (this.input.writableEnded) continue;
      if (next === 'end') this.input.end();
      else if (Buffer.isBuffer(next)) this.input.write(next);
      else if (this.input.readableLength === 0) this.events.emit('answered', next.answered);
      // The server must hear of an answered request after the frames before it. Unlike `once`, this starts no flow.
      else return void this.input.prependOnceListener('data', () => setImmediate(() => this.#deliver()));
    }
  }
}

type Sink = (chunk: Buffer, done: () => void) => void;
