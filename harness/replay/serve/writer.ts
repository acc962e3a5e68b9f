import type { Writable } from 'node:stream';
import type { Connection, Exit } from '../../wire/connection.ts';
import type { FrameOutput, Output } from '../play/output.ts';

export interface WriterOptions {
  /** Multiplies the recorded delays. */
  pace?: number;
  /** May return something to wait for before the frame goes out. */
  beforeFrame?: (output: FrameOutput) => Promise<void> | undefined;
  /** Everything so far has been handed to the streams. */
  onIdle?: () => void;
  onExit: (exit: Exit) => void;
}

/** One write for each frame costs more than all the rest. One for all keeps the client waiting. */
const BATCH_CHARACTERS = 64 * 1024;

/** Carries out outputs in order. Unless one has to wait, all are written before `push` returns. */
export class Writer {
  readonly #connection: Connection;
  readonly #options: WriterOptions;
  readonly #queue: Output[][] = [];
  #batch = '';
  #wake: (() => void) | undefined;
  #hurried = false;

  constructor(connection: Connection, options: WriterOptions) {
    this.#connection = connection;
    this.#options = options;
  }

  get isIdle(): boolean {
    return this.#queue.length === 0;
  }

  push(outputs: Output[]): void {
    if (this.#queue.push(outputs) === 1) void this.#run();
  }

  /** Skips every delay from now on. */
  hurry(): void {
    this.#hurried = true;
    this.#wake?.();
  }

  async #run(): Promise<void> {
    const { output: stdout, errors: stderr } = this.#connection;
    const { pace = 0, beforeFrame, onIdle, onExit } = this.#options;
    let due = pace > 0 ? performance.now() : 0;
    // Outputs that are pushed meanwhile join this same loop.
    for (const outputs of this.#queue) {
      for (const output of outputs) {
        if (output.kind === 'pause') {
          await this.#sleep(output.ms);
          continue;
        }
        if (pace > 0) {
          due += (output.gap ?? 0) * 1000 * pace;
          if (due - performance.now() >= 1) await this.#sleep(due - performance.now());
        }
        if (output.kind === 'frame') {
          const waiting = beforeFrame?.(output);
          if (waiting) await waiting;
          this.#batch += `${output.text}\n`;
          if (this.#batch.length >= BATCH_CHARACTERS) this.#flush();
          continue;
        }
        this.#flush();
        if (output.kind === 'exit') return onExit(output.exit);
        // A server that logs is stuck until its log has been read.
        if (output.stream === 'stderr') await written(stderr, output.bytes);
        else stdout.write(output.bytes);
      }
    }
    // A client in this process may reply before the write returns, so the queue is free by then.
    this.#queue.length = 0;
    this.#flush();
    if (this.#queue.length === 0) onIdle?.();
  }

  #flush(): void {
    const batch = this.#batch;
    this.#batch = '';
    if (batch !== '') this.#connection.output.write(batch);
  }

  #sleep(ms: number): Promise<void> {
    this.#flush();
    return new Promise((resolve) => {
      if (this.#hurried || ms === 0) return void setImmediate(resolve);
      const timer = setTimeout(resolve, ms);
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }
}

function written(stream: Writable, content: string | Buffer): Promise<unknown> {
  return new Promise((resolve) => stream.write(content, resolve));
}
