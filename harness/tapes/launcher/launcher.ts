import { EventEmitter, once } from 'node:events';
import type { Writable } from 'node:stream';
import type { Connection, Exit } from '../../wire/connection.ts';
import { PASSED_SIGNALS, type LaunchRequest, type Link } from './link.ts';

/** How long a launcher gets to obey an order. It takes a millisecond, unless it has been suspended. */
const ORDER_MS = 2000;

/** A running launcher of either form, as the tape server sees it. */
export class Launcher {
  readonly request: LaunchRequest;
  readonly connection: Connection;
  /** A private folder, which goes away with the tape server. */
  readonly folder: string;
  /** Settles when its process has ended. */
  readonly gone: Promise<unknown>;
  readonly #link: Link;
  readonly #flushes: (() => void)[] = [];
  #state: 'running' | 'ending' | 'gone' = 'running';
  #keepsStderrOpen = false;
  #unread: { ms: number; act: () => void } | undefined;

  constructor(link: Link, folder: string) {
    const { request, input, output, errors } = link;
    const events: Connection['events'] = new EventEmitter();
    this.#link = link;
    this.request = request;
    this.folder = folder;
    this.connection = { input, output, errors, events, transport: request.inProcess ? 'memory' : 'stdio' };
    input.once('resume', () => link.send('input'));
    link.events.on('message', (message) => {
      if (message === 'flushed') this.#flushes.shift()?.();
      else if (PASSED_SIGNALS.includes(message)) afterInput(() => events.emit('signal', message));
    });
    this.gone = once(link.events, 'gone').then(() => {
      this.#state = 'gone';
      events.emit('signal', 'SIGKILL');
      if (!this.#keepsStderrOpen) link.close();
    });
  }

  /** Waits until all that the client has written so far has been read. */
  async flush(): Promise<void> {
    if (this.#state !== 'running') return;
    this.#link.send('flush');
    await this.#obeyed(new Promise<void>((resolve) => this.#flushes.push(resolve)));
    await new Promise<void>(afterInput);
  }

  /** Calls `act` if output waits for this long and the client reads none of it. */
  onUnread(ms: number, act: () => void): void {
    this.#unread = { ms, act };
    this.#link.onUnread(ms, act);
  }

  /** Ends the process in this way once the client has taken all output. */
  async end(exit: Exit): Promise<void> {
    const { output, errors } = this.#link;
    await Promise.all([output, errors].map(written));
    if (this.#state !== 'running') return;
    this.#state = 'ending';
    this.#keepsStderrOpen = exit.keepsStderrOpen ?? false;
    if (this.#keepsStderrOpen) this.#link.send('keep-stderr');
    this.#link.send('signal' in exit ? `signal ${exit.signal}` : `exit ${exit.exit}`);
    if (!this.#unread || this.#keepsStderrOpen) return;
    // The last of the output may be waiting inside the launcher.
    const timer = setTimeout(this.#unread.act, this.#unread.ms);
    void this.gone.then(() => clearTimeout(timer));
  }

  /** Ends the process now, with all that it has started. */
  async abort(code: number): Promise<void> {
    if (this.#state !== 'gone' && !this.#keepsStderrOpen) {
      this.#state = 'ending';
      this.#link.send(`abort ${code}`);
      await this.#obeyed(this.gone);
    }
    this.#link.close();
  }

  async #obeyed(event: Promise<unknown>): Promise<void> {
    let timer;
    await Promise.race([event, this.gone, new Promise((resolve) => (timer = setTimeout(resolve, ORDER_MS)))]);
    clearTimeout(timer);
  }
}

/** Input and messages come on different channels. Input that is waiting is read between the two callbacks. */
function afterInput(act: () => void): void {
  setImmediate(() => setImmediate(act));
}

async function written(stream: Writable): Promise<void> {
  if (stream.writableLength > 0) await new Promise((resolve) => stream.write('', resolve));
}
