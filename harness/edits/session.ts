import type { Connection, Exit, Server } from '../wire/connection.ts';
import { idOf, kindOf, parseFrame, type Frame, type RequestId } from '../wire/frame.ts';
import { outputOf, type Action, type Addition } from './action.ts';
import type { FaultHooks } from './faults/fault.ts';
import { HeldDeliveries, type Delivery, type Holds } from './holds.ts';
import { ByteLines, InnerConnection, type Input } from './inner.ts';
import { frameBytes, OutputWriter, type Output } from './output.ts';
import { IN_NO_ORDER, IN_ORDER, Traffic, type TrackedFrame } from './traffic.ts';

export interface SessionOptions {
  /** What the edits do to a client's request or a server's frame. */
  actionsFor(tracked: TrackedFrame): Action[];
  holds: Holds;
  fault: FaultHooks;
  /** An edit or a fault has ended the server. */
  onEnded(): void;
}

/** A server that never says when it is idle counts as idle after this long without output. */
const QUIET_MS = 50;
/** How long the server gets to end by itself once an edit has ended it for the client. */
const SHUTDOWN_MS = 2000;

/** Lies between one client and one server, and applies the edits and the fault to what passes. */
export class EditSession {
  readonly #outer: Connection;
  readonly #inner: InnerConnection;
  readonly #options: SessionOptions;
  readonly #writer: OutputWriter;
  readonly #traffic = new Traffic();
  readonly #held = new HeldDeliveries();
  readonly #serverLines = new ByteLines();
  /** The ids of added requests that are still open. The server must not get their answers. */
  readonly #addedRequests: (RequestId | undefined)[] = [];
  #resolve!: (exit: Exit) => void;
  #serverExit: Exit | undefined;
  #exit: Exit | undefined;
  #signal: string | undefined;
  #hasClientSpoken = false;
  #hasInputEnded = false;
  #isHeld = false;
  #reportsIdle = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(outer: Connection, options: SessionOptions) {
    this.#outer = outer;
    this.#options = options;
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
    this.#writer.write(this.#options.fault.atStart?.() ?? []);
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
    this.#write(this.#held.retry());
  }

  #fromClient(lines: Buffer[]): void {
    const inputs: Input[] = [];
    const deliveries: Delivery[] = [];
    const passed: Buffer[] = [];
    const flush = () => passed.length > 0 && inputs.push(Buffer.concat(passed.splice(0)));
    for (const line of this.#exit ? [] : lines) {
      const frame = parseFrame(line.toString());
      if (frame && this.#takeAnswer(frame)) continue;
      const tracked = frame && this.#traffic.add('client', frame);
      const refusal = tracked?.kind === 'request' ? this.#refusalOf(tracked) : undefined;
      if (!refusal) {
        if (!this.#options.fault.isSilent?.()) passed.push(line);
        continue;
      }
      flush();
      if (!refusal.expectsRetry) inputs.push({ answered: frame! });
      const response = this.#traffic.add('server', { error: refusal.error, id: frame!.id });
      deliveries.push(...this.#edit(response, frameBytes(response.frame), [refusal]));
    }
    flush();
    this.#inner.send(inputs);
    this.#write(this.#held.pass(deliveries));
  }

  #refusalOf(request: TrackedFrame): Action | undefined {
    this.#hasClientSpoken = true;
    return this.#options.actionsFor(request).find(({ error }) => error);
  }

  #takeAnswer(frame: Frame): boolean {
    const index = kindOf(frame) === 'response' ? this.#addedRequests.indexOf(idOf(frame)) : -1;
    if (index < 0) return false;
    this.#addedRequests.splice(index, 1);
    this.#options.fault.onAnswer?.(frame);
    this.resume();
    return true;
  }

  #fromServer(lines: Buffer[]): void {
    if (this.#exit || lines.length === 0) return;
    const deliveries = lines.flatMap((line): Delivery[] => {
      if (this.#options.fault.isSilent?.()) return [];
      const frame = parseFrame(line.toString());
      if (frame) return this.#edit(this.#traffic.add('server', frame), line);
      return [{ outputs: [{ stdout: line }], ...IN_NO_ORDER }];
    });
    this.#write(this.#held.pass(deliveries));
    if (this.#reportsIdle || this.#exit || !this.#options.fault.onIdle) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#reportsIdle || this.#onIdle(true), QUIET_MS);
  }

  #edit(tracked: TrackedFrame, line: Buffer, earlier: Action[] = []): Delivery[] {
    const { follows, leads } = tracked;
    const actions = [...earlier, ...this.#options.actionsFor(tracked)];
    if (actions.length === 0) return [{ outputs: [{ stdout: line }], follows, leads }];

    const frame = actions.reduce((changed, action) => action.change?.(changed) ?? changed, tracked.frame);
    const bytes = frame === tracked.frame ? line : frameBytes(frame);
    const own = actions.find((action) => action.replace)?.replace!(bytes) ?? [{ stdout: bytes }];
    const [before, after] = [this.#add(actions, 'before'), this.#add(actions, 'after')];
    const holds = actions.flatMap(({ hold }) => (hold === undefined ? [] : this.#options.holds.named(hold)));
    const isHeld = (due: Output[]) => {
      if (holds.length > 0) due.push({ call: () => holds.forEach((hold) => hold.reach(frame)) });
      return holds.some(({ isReleased }) => !isReleased) || actions.some((action) => action.isHeld?.());
    };
    return [
      { outputs: before, follows, leads },
      { outputs: [...own, ...after], follows, leads, isHeld },
    ];
  }

  #add(actions: Action[], side: 'before' | 'after'): Output[] {
    const additions = actions.flatMap((action): Addition[] => action[side] ?? []);
    for (const addition of additions) {
      if ('frame' in addition && kindOf(addition.frame) === 'request')
        this.#addedRequests.push(idOf(addition.frame));
    }
    return additions.map(outputOf);
  }

  #onIdle(isComplete: boolean): void {
    this.#writer.write(this.#options.fault.onIdle?.(isComplete && this.#held.isEmpty) ?? []);
  }

  #write(outputs: Output[]): void {
    this.#writer.write(this.#options.fault.filter?.(outputs) ?? outputs);
    this.#tellHeld();
  }

  #tellHeld(): void {
    const isHeld =
      !this.#held.isEmpty || this.#writer.isWaiting || (this.#options.fault.isHolding?.() ?? false);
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
    if (name !== 'SIGKILL' && this.#options.fault.ignoredSignal === name) return;
    this.#signal = name;
    if (this.#serverExit) this.#resolve(this.#exit ?? { signal: name });
    else this.#inner.events.emit('signal', name);
  }

  #onServerExit(exit: Exit): void {
    this.#fromServer(this.#serverLines.end());
    this.#onIdle(false);
    this.#serverExit = this.#options.fault.changeExit?.(exit) ?? exit;
    if (this.#exit || this.#signal) return this.#resolve(this.#exit ?? this.#serverExit);
    const outputs = [{ call: () => this.#options.fault.isSilent?.() || this.#finish() }];
    this.#writer.write(this.#held.pass([{ outputs, ...IN_ORDER }]));
    this.#settle();
  }

  /**
   * A server whose input has ended exits, and what is still held is lost, as with Codex. That is not so for a
   * command such as `exec`, whose input ends at the start.
   */
  #settle(): void {
    if (this.#serverExit && this.#hasInputEnded && this.#hasClientSpoken)
      this.#writer.write([{ call: () => this.#finish() }]);
  }

  #finish(): void {
    if (!(this.#hasClientSpoken && this.#options.fault.ignoresEnd)) this.#resolve(this.#serverExit!);
  }

  /** The server behind is asked to end as by any client, so that a recording holds no trace of the edit. */
  #end(exit: Exit): void {
    this.#exit = exit;
    this.#options.onEnded();
    if (this.#serverExit) return this.#resolve(exit);
    this.#inner.send(['end']);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#inner.events.emit('signal', 'SIGKILL'), SHUTDOWN_MS);
  }
}
