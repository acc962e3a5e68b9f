import { Writable } from 'node:stream';
import type { Message } from '../conversation/model.ts';
import { Tracker } from '../conversation/tracker.ts';
import { Capture, type Channel } from '../record/capture.ts';
import type { RecordedProcess } from '../recording/format.ts';
import type { Connection } from '../wire/connection.ts';
import { parseFrame, type Frame } from '../wire/frame.ts';
import { LineSplitter } from '../wire/lines.ts';
import type { Launch } from './launcher/link.ts';

/**
 * All that a tape's clients have sent and been given, after any edits. It is in memory only, and not redacted.
 * The bytes are parsed only when a test asks about them.
 */
export class Traffic {
  /** Grows whenever bytes pass. */
  chunks = 0;
  readonly #captures: Capture[] = [];
  readonly #unparsed: [LineSplitter, Buffer][] = [];
  readonly #sent: Message[] = [];
  readonly #waiters = new Set<(message: Message) => void>();

  /** Gives the same connection, with its bytes kept. */
  watch({ args, cwd }: Launch, connection: Connection): Connection {
    const capture = new Capture({ cmd: ['codex', ...args], cwd });
    const tracker = new Tracker({ forgets: true });
    const splitters = { stdin: this.#splitter(tracker, 'client'), stdout: this.#splitter(tracker, 'server') };
    const keep = (channel: Channel, bytes: Buffer) => {
      this.chunks++;
      capture.add(channel, bytes);
      if (channel !== 'stderr') this.#unparsed.push([splitters[channel], bytes]);
      if (channel === 'stdin' && this.#waiters.size > 0) this.#parse();
    };
    this.#captures.push(capture);
    // Unlike `on`, this does not start to read the input.
    connection.input.prependListener('data', (bytes: Buffer) => keep('stdin', bytes));

    const { output, errors } = connection;
    return {
      ...connection,
      output: new Writable({
        write(bytes: Buffer, _encoding, done) {
          keep('stdout', bytes);
          // What the client has yet to read waits in the real stream, where a stall can be seen.
          output.write(bytes);
          done();
        },
      }),
      errors: new Writable({
        write(bytes: Buffer, _encoding, done) {
          keep('stderr', bytes);
          errors.write(bytes, () => done());
        },
      }),
    };
  }

  /** The client's frames. An answer to a request of the server goes by that request's method. */
  sent(method?: string): Frame[] {
    this.#parse();
    return this.#sent
      .filter((message) => (method ?? message.method) === message.method)
      .map(({ entry }) => entry.frame);
  }

  /** The client's `nth` frame with this method, whether it has come already or not. */
  waitFor(method: string, nth: number, signal: AbortSignal): Promise<Frame> {
    const earlier = this.sent(method);
    let missing = nth - earlier.length;
    return new Promise((resolve) => {
      if (missing <= 0) return resolve(earlier[nth - 1]!);
      const waiter = (message: Message) =>
        message.method === method && --missing === 0 && resolve(message.entry.frame);
      this.#waiters.add(waiter);
      signal.addEventListener('abort', () => this.#waiters.delete(waiter));
    });
  }

  /** One process for each connection, in the form of a recording. */
  toProcesses(): RecordedProcess[] {
    return this.#captures.map((capture) => capture.toProcess());
  }

  #parse(): void {
    for (const [splitter, bytes] of this.#unparsed.splice(0)) splitter.write(bytes);
  }

  #splitter(tracker: Tracker, sender: 'client' | 'server'): LineSplitter {
    return new LineSplitter((line) => {
      const frame = parseFrame(line);
      const message = frame && tracker.add(sender, frame);
      if (!message || sender === 'server') return;
      this.#sent.push(message);
      for (const waiter of this.#waiters) waiter(message);
    });
  }
}
