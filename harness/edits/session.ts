import type { Connection, Exit, Server } from '../wire/connection.ts';
import { Editor, type EditorOptions } from './editor.ts';
import type { FaultHooks } from './faults/fault.ts';
import { HeldDeliveries } from './holds.ts';
import { ByteLines, InnerConnection } from './inner.ts';
import { OutputWriter, type Output } from './output.ts';
import { IN_ORDER } from './frame-tracker.ts';

/** A server that never says when it is idle counts as idle after this long without output. */
const QUIET_MS = 50;
/** How long the server gets to end by itself once an edit has ended it for the client. */
const SHUTDOWN_MS = 2000;

/** Lies between one client and one server, and adds the streams, the clock and the end of the process to the editor. */
export class EditSession {
  readonly #outer: Connection;
  readonly #inner: InnerConnection;
  readonly #editor: Editor;
  readonly #fault: FaultHooks;
  readonly #onEnded: () => void;
  readonly #writer: OutputWriter;
  readonly #held = new HeldDeliveries();
  readonly #serverLines = new ByteLines();
  #resolve!: (exit: Exit) => void;
  #serverExit: Exit | undefined;
  /** How an edit or a fault has ended the server for the client. */
  #exit: Exit | undefined;
  #signal: string | undefined;
  #hasInputEnded = false;
  #isHeld = false;
  #reportsIdle = false;
  /** Set while the server has nothing more to say. */
  #idle: { isComplete: boolean } | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** `onEnded` hears that an edit or a fault has ended the server. */
  constructor(outer: Connection, options: EditorOptions, onEnded: () => void) {
    this.#outer = outer;
    this.#editor = new Editor(options);
    this.#fault = options.fault;
    this.#onEnded = onEnded;
    this.#writer = new OutputWriter(outer, {
      onWaiting: () => this.#tellHeld(),
      onEnd: (exit) => this.#end(exit),
    });
    this.#inner = new InnerConnection(outer, {
      output: (chunk, done) => {
        this.#fromServer(this.#serverLines.cut(chunk));
        if (outer.output.writableNeedDrain && !this.#exit) outer.output.write('', done);
        else done();
      },
      errors: (chunk, done) => (this.#exit ? done() : void outer.errors.write(chunk, done)),
    });
  }

  async serve(server: Server): Promise<Exit> {
    const ended = new Promise<Exit>((resolve) => (this.#resolve = resolve));
    const { input, output, errors, events } = this.#outer;
    // A client that has closed a pipe no longer wants what is written to it.
    for (const stream of [input, output, errors]) stream.on('error', () => {});
    events.on('signal', (name) => this.#onSignal(name));
    this.#inner.events.on('idle', (isComplete) => {
      this.#reportsIdle = true;
      this.#inner.afterOutput(() => this.#onIdle(isComplete));
    });
    this.#writer.write(this.#fault.atStart?.() ?? []);
    const served = server(this.#inner);
    const lines = new ByteLines();
    input.on('data', (chunk: Buffer) => this.#fromClient(lines.cut(chunk)));
    for (const event of ['end', 'close']) input.once(event, () => this.#onInputEnd(lines.end()));
    try {
      const exit = await served;
      // A client that does not read keeps the last output from coming through, until it sends a signal.
      await new Promise<unknown>((resolve) => {
        if (this.#signal) resolve(undefined);
        events.once('signal', resolve);
        this.#inner.afterOutput(() => resolve(undefined));
      });
      this.#onServerExit(exit);
      return await ended;
    } finally {
      this.#writer.close();
      clearTimeout(this.#timer);
    }
  }

  /** Sends what is no longer held. */
  resume(): void {
    if (this.#held.isEmpty) return;
    this.#write(this.#held.retry());
    if (this.#idle) this.#onIdle(this.#idle.isComplete);
  }

  #fromClient(lines: Buffer[]): void {
    if (this.#exit) return;
    const { inputs, deliveries, hasAnswered } = this.#editor.fromClient(lines);
    this.#inner.send(inputs);
    this.#write(this.#held.pass(deliveries));
    if (hasAnswered) this.resume();
    // The server gives no sign after frames that it never got.
    if (!inputs.some((input) => Buffer.isBuffer(input)) && this.#idle) this.#onIdle(this.#idle.isComplete);
  }

  #fromServer(lines: Buffer[]): void {
    if (this.#exit || lines.length === 0) return;
    this.#idle = undefined;
    this.#write(this.#held.pass(this.#editor.fromServer(lines)));
    if (this.#reportsIdle || this.#exit || !this.#fault.onIdle) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#reportsIdle || this.#onIdle(true), QUIET_MS);
  }

  #onIdle(isComplete: boolean): void {
    this.#idle = { isComplete };
    if (!this.#fault.onIdle) return;
    // The fault decides once all before has been written.
    const decide = () => this.#writer.write(this.#fault.onIdle!(isComplete && this.#held.isEmpty));
    this.#writer.write([{ call: decide }]);
  }

  #write(outputs: Output[]): void {
    this.#writer.write(this.#fault.filter?.(outputs) ?? outputs);
    this.#tellHeld();
  }

  #tellHeld(): void {
    const isHeld = !this.#held.isEmpty || this.#writer.isWaiting || (this.#fault.isHolding?.() ?? false);
    if (isHeld !== this.#isHeld) this.#inner.events.emit('held', (this.#isHeld = isHeld));
  }

  #onInputEnd(lastLines: Buffer[]): void {
    if (this.#hasInputEnded) return;
    this.#fromClient(lastLines);
    this.#hasInputEnded = true;
    this.#inner.send(['end']);
    this.#settle();
  }

  #onSignal(name: NodeJS.Signals): void {
    if (name !== 'SIGKILL' && this.#fault.ignoredSignal === name) return;
    this.#signal = name;
    if (this.#serverExit) this.#resolve(this.#exit ?? { signal: name });
    else this.#inner.events.emit('signal', name);
  }

  #onServerExit(exit: Exit): void {
    this.#fromServer(this.#serverLines.end());
    this.#onIdle(false);
    this.#serverExit = this.#fault.changeExit?.(exit) ?? exit;
    if (this.#exit || this.#signal) return this.#resolve(this.#exit ?? this.#serverExit);
    // The exit follows from every frame, so it waits behind any hold. A stalled server does not exit by itself.
    const outputs = this.#fault.isSilent?.() ? [] : [{ call: () => this.#finish() }];
    this.#writer.write(this.#held.pass([{ outputs, ...IN_ORDER }]));
    this.#settle();
  }

  /**
   * A server whose input has ended exits, and what is still held is lost, as with Codex. That is not so for a
   * command such as `exec`, whose input ends at the start.
   */
  #settle(): void {
    if (this.#serverExit && this.#hasInputEnded && this.#editor.hasRequests)
      this.#writer.write([{ call: () => this.#finish() }]);
  }

  #finish(): void {
    if (!(this.#editor.hasRequests && this.#fault.ignoresEnd)) this.#resolve(this.#serverExit!);
  }

  /** The server behind is asked to end as by any client, so that a recording holds no trace of the edit. */
  #end(exit: Exit): void {
    this.#exit = exit;
    this.#onEnded();
    if (this.#serverExit) return this.#resolve(exit);
    this.#inner.send(['end']);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#inner.events.emit('signal', 'SIGKILL'), SHUTDOWN_MS);
  }
}
