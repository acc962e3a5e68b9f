import type { Connection, Exit } from '../wire/connection.ts';
import type { Frame } from '../wire/frame.ts';
import { stringifyJson } from '../wire/json.ts';

/** One thing that the client gets from the edited server. `call` runs once all before it has been written. */
export type Output =
  { stdout: Buffer } | { stderr: Buffer } | { pauseMs: number } | { end: Exit } | { call: () => void };

export function frameBytes(frame: Frame): Buffer {
  return Buffer.from(`${stringifyJson(frame)}\n`);
}

export function stdout(content: string | Buffer): Output {
  return { stdout: typeof content === 'string' ? Buffer.from(content) : content };
}

export function stderr(content: string | Buffer): Output {
  return { stderr: typeof content === 'string' ? Buffer.from(content) : content };
}

export function frameOutput(frame: Frame): Output {
  return { stdout: frameBytes(frame) };
}

interface WriterEvents {
  /** The writer has started or stopped waiting, for a pause or for the client to read stderr. */
  onWaiting(): void;
  /** It has come to an `end`. It writes nothing after that. */
  onEnd(exit: Exit): void;
}

/** Writes outputs in order. The stdout that is given in one call goes out in one write. */
export class OutputWriter {
  readonly #connection: Connection;
  readonly #events: WriterEvents;
  readonly #queue: Output[][] = [];
  #isWaiting = false;
  #isClosed = false;

  constructor(connection: Connection, events: WriterEvents) {
    this.#connection = connection;
    this.#events = events;
  }

  get isWaiting(): boolean {
    return this.#isWaiting;
  }

  write(outputs: Output[]): void {
    if (!this.#isClosed && outputs.length > 0 && this.#queue.push(outputs) === 1) void this.#run();
  }

  close(): void {
    this.#isClosed = true;
  }

  async #run(): Promise<void> {
    // What is given meanwhile, as by a client in this process that replies at once, joins this loop.
    for (const outputs of this.#queue) {
      const chunks: Buffer[] = [];
      for (const output of outputs) {
        if (this.#isClosed) return;
        if ('stdout' in output) {
          chunks.push(output.stdout);
          continue;
        }
        this.#flush(chunks);
        if ('call' in output) output.call();
        else if ('end' in output) return this.#end(output.end);
        else await this.#wait(output);
      }
      this.#flush(chunks);
    }
    this.#queue.length = 0;
  }

  #flush(chunks: Buffer[]): void {
    const bytes = Buffer.concat(chunks.splice(0));
    if (bytes.length > 0) this.#connection.output.write(bytes);
  }

  /** Like a real server, it is stuck until its log has been read. */
  async #wait(output: { stderr: Buffer } | { pauseMs: number }): Promise<void> {
    this.#isWaiting = true;
    this.#events.onWaiting();
    await new Promise((resolve) => {
      if ('pauseMs' in output) setTimeout(resolve, output.pauseMs);
      else this.#connection.errors.write(output.stderr, resolve);
    });
    this.#isWaiting = false;
    this.#events.onWaiting();
  }

  #end(exit: Exit): void {
    this.close();
    this.#events.onEnd(exit);
  }
}
