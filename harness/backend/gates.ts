import { setTimeout } from 'node:timers/promises';

/** A release that drops the stream for new input does so within a few milliseconds of accepting it. */
const HANG_UP_MS = 250;

/** Things that happen once, by name. It makes no difference whether one is awaited before or after. */
export class Signals {
  readonly #fired = new Set<string>();
  readonly #waiting = new Map<string, (() => void)[]>();

  fire(name: string): void {
    this.#fired.add(name);
    for (const resolve of this.#waiting.get(name) ?? []) resolve();
    this.#waiting.delete(name);
  }

  has(name: string): boolean {
    return this.#fired.has(name);
  }

  async when(name: string): Promise<void> {
    if (this.has(name)) return;
    await new Promise<void>((resolve) =>
      this.#waiting.set(name, [...(this.#waiting.get(name) ?? []), resolve]),
    );
  }
}

/** The gates of one script, by name. */
export class Gates {
  readonly #reached = new Signals();
  readonly #opened = new Signals();
  readonly #abandoned = new Signals();
  #created = 0;

  create(): string {
    return `gate ${++this.#created}`;
  }

  open(name: string): void {
    this.#opened.fire(name);
  }

  /** Settles once a stream has arrived at the gate. */
  reached(name: string): Promise<void> {
    return this.#reached.when(name);
  }

  /** Waits for the gate to open. `hungUp` says that whoever waits behind it has left. */
  async pass(name: string, hungUp?: Promise<unknown>): Promise<void> {
    this.#reached.fire(name);
    const left = hungUp ? [hungUp.then(() => this.#abandoned.fire(name))] : [];
    await Promise.race([this.#opened.when(name), ...left]);
  }

  /** A release that keeps the stream gives no sign of it, so this is the one wait that needs a clock. */
  async openUnlessAbandoned(name: string): Promise<void> {
    await Promise.race([this.#abandoned.when(name), setTimeout(HANG_UP_MS, undefined, { ref: false })]);
    if (!this.#abandoned.has(name)) this.open(name);
  }
}
