import { stripVTControlCharacters } from 'node:util';
import { TapeError } from '../errors.ts';
import type { Exit } from '../wire/connection.ts';
import { kindOf, methodOf, parseFrame, type Frame } from '../wire/frame.ts';
import { stringifyJson } from '../wire/json.ts';
import { LineSplitter } from '../wire/lines.ts';
import type { CodexProcess } from './process.ts';

/** Long enough for a cold start on a machine that is far too busy. */
export const DEFAULT_TIMEOUT_MS = 20_000;

/** Our own end of the wire: it sends frames to real Codex and waits for what comes back. */
export class Connection {
  /** Every frame that Codex has sent. */
  readonly frames: Frame[] = [];
  readonly process: CodexProcess;
  readonly #timeoutMs: number;
  readonly #watchers = new Set<() => void>();
  readonly #unanswered = new Set<Frame>();
  readonly #stderr: Buffer[] = [];
  #exit: Exit | undefined;

  constructor(process: CodexProcess, timeoutMs = DEFAULT_TIMEOUT_MS) {
    this.process = process;
    this.#timeoutMs = timeoutMs;
    const splitter = new LineSplitter((line) => {
      const frame = parseFrame(line);
      if (!frame) return;
      this.frames.push(frame);
      if (kindOf(frame) === 'request') this.#unanswered.add(frame);
    });
    process.on('stderr', (bytes) => this.#stderr.push(bytes));
    process.on('stdout', (bytes) => {
      splitter.write(bytes);
      this.#wake();
    });
    void process.exited.then((exit) => {
      this.#exit = exit;
      this.#wake();
    });
  }

  /** The server's requests that still wait for an answer. */
  get unanswered(): Frame[] {
    return [...this.#unanswered];
  }

  send(frame: Frame): void {
    this.process.write(Buffer.from(`${stringifyJson(frame)}\n`));
  }

  /** Sends a request and waits for its response. */
  request(frame: Frame): Promise<Frame> {
    const from = this.frames.length;
    this.send(frame);
    const isResponse = (other: Frame) => other.id === frame.id && kindOf(other) === 'response';
    return this.find(`the response to ${methodOf(frame)}`, isResponse, from);
  }

  answer(request: Frame, answer: Pick<Frame, 'result' | 'error'>): void {
    this.#unanswered.delete(request);
    this.send({ id: request.id, ...answer });
  }

  /** The first frame from index `from` on that fits, whether it has come already or not. */
  find(what: string, fits: (frame: Frame) => boolean, from = 0): Promise<Frame> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => settle(() => reject(this.#timedOut(what))), this.#timeoutMs);
      const settle = (action: () => void) => {
        clearTimeout(timer);
        this.#watchers.delete(look);
        action();
      };
      const look = () => {
        try {
          for (let frame; (frame = this.frames[from]); from++) {
            if (fits(frame)) return settle(resolve.bind(undefined, frame));
          }
          if (this.#exit) throw this.#exited(what, this.#exit);
        } catch (error) {
          settle(() => reject(error as Error));
        }
      };
      this.#watchers.add(look);
      look();
    });
  }

  #wake(): void {
    for (const look of this.#watchers) look();
  }

  #timedOut(what: string): TapeError {
    const asked = this.unanswered.map(methodOf).join(', ');
    const last = this.frames.findLast(methodOf);
    const state = asked
      ? `Codex waits for an answer to ${asked}`
      : `its last notification was ${last ? methodOf(last) : 'none'}`;
    return new TapeError('timeout', `waited ${this.#timeoutMs / 1000} s for ${what}; ${state}`);
  }

  #exited(what: string, exit: Exit): TapeError {
    const how = 'exit' in exit ? `exited with code ${exit.exit}` : `was ended by ${exit.signal}`;
    const stderr = stripVTControlCharacters(Buffer.concat(this.#stderr).toString()).trim().slice(-2000);
    return new TapeError('codex-exited', `Codex ${how} before ${what}${stderr && `:\n${stderr}`}`);
  }
}
