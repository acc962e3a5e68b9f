import { setTimeout } from 'node:timers/promises';
import type { Message } from '../../conversation/model.ts';
import { Tracker } from '../../conversation/tracker.ts';
import { roleOf } from '../../protocol/roles.ts';
import { Connection } from '../../record/connection.ts';
import type { CodexProcess } from '../../record/process.ts';
import type { Frame } from '../../wire/frame.ts';

/** Notifications trail some responses, and nothing on the wire says that the last has come. */
const QUIET_MS = 100;

/** The client's end of one real Codex, with each frame placed in the conversation. */
export class Session {
  /** Told of each frame from the server. */
  listener: (message: Message) => void = () => {};
  readonly #connection: Connection;
  readonly #tracker = new Tracker();
  #read = 0;

  constructor(process: CodexProcess) {
    this.#connection = new Connection(process);
    process.on('stdout', () => this.#catchUp());
  }

  send(frame: Frame): Message {
    this.#connection.send(frame);
    return this.#tracker.add('client', frame);
  }

  answer({ entry: { frame } }: Message, answer: Pick<Frame, 'result' | 'error'>): void {
    this.#connection.answer(frame, answer);
    this.#tracker.add('client', { id: frame.id, ...answer });
  }

  async responseTo(request: Message): Promise<Frame> {
    await this.until(`the response to ${request.method}`, () => request.response !== undefined);
    return request.response!.entry.frame;
  }

  /** Waits for a condition on the frames so far. The time limit starts again with each item that completes. */
  async until(what: string, holds: () => boolean): Promise<void> {
    while (!holds()) {
      const progresses = (frame: Frame) => (
        this.#catchUp(),
        holds() || roleOf(frame.method) === 'item-completed'
      );
      await this.#connection.find(what, progresses, this.#connection.frames.length);
    }
  }

  /** Waits until Codex has been silent for a moment. */
  async quiet(): Promise<void> {
    for (let count = 0; count < this.#read; await setTimeout(QUIET_MS)) count = this.#read;
  }

  async stop(): Promise<void> {
    await this.quiet();
    await this.#connection.process.stop();
  }

  #catchUp(): void {
    for (let frame; (frame = this.#connection.frames[this.#read]);) {
      this.#read++;
      this.listener(this.#tracker.add('server', frame));
    }
  }
}
