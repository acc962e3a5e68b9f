import { EventEmitter } from 'node:events';
import type { Writable } from 'node:stream';
import { execa, type ResultPromise } from 'execa';
import type { Environment } from '../codex/launch.ts';
import type { Note } from '../recording/format.ts';
import type { Exit } from '../wire/connection.ts';
import { parseFrame, type Frame } from '../wire/frame.ts';
import { stringifyJson } from '../wire/json.ts';
import { LineSplitter } from '../wire/lines.ts';
import type { Capture } from './capture.ts';
import type { WindowsGuard } from './windows/guard.ts';

/** What to do with a client frame: pass it on, perhaps changed, or answer it in Codex's place. */
export type FrameHandling = { forward: Frame; note?: Note } | { answer: Frame };

export interface ProcessOptions {
  binary: string;
  args: string[];
  cwd: string;
  env: Environment;
  capture: Capture;
  /** Lines on stderr that only the stage causes. They reach neither the client nor the recording. */
  stageLog?: RegExp;
  windows?: WindowsGuard;
  inspect?: (frame: Frame) => FrameHandling;
}

const NEWLINE = 10;
/** Codex exits within 260 ms of the end of its input, even mid-turn. */
const GRACE_MS = 10_000;
/** A command that Codex left behind may hold the pipes open. */
const DRAIN_MS = 500;

/** A real Codex on stdio, with its traffic captured. Bytes pass unchanged unless `inspect` changes a frame. */
export class CodexProcess extends EventEmitter<{ stdout: [Buffer]; stderr: [Buffer] }> {
  /** Settles after the last output. */
  readonly exited: Promise<Exit>;
  readonly #options: ProcessOptions;
  readonly #child: ResultPromise<{ buffer: false }>;
  readonly #input = new LineSplitter((text, encoding) => this.#lines.push(Buffer.from(text, encoding)));
  #lines: Buffer[] = [];
  #unsent: Buffer[] = [];
  #answers: Buffer[] = [];
  #midLine = false;
  #isEnding = false;

  constructor(options: ProcessOptions) {
    super();
    const { binary, args, cwd, env, capture, windows } = options;
    this.#options = options;
    windows?.assertOwnHome(env);
    // In a process group of its own, Ctrl-C reaches us and not Codex, so that we can stop it in order.
    const detached = process.platform !== 'win32';
    const child = execa(binary, args, { cwd, env, extendEnv: false, buffer: false, reject: false, detached });
    this.#child = child as unknown as ResultPromise<{ buffer: false }>;
    windows?.adopt(child.pid);
    const read = windows?.read ?? ((stream, take) => void stream.on('data', take));
    read(child.stdout, (bytes) => this.#output(bytes));
    read(child.stderr, (bytes) => this.#errors(bytes));
    child.once('exit', () => {
      this.#drain();
      const close = () => [child.stdout, child.stderr].forEach((stream) => stream.destroy());
      // After a long pause of ours the timer is due before the pipes have been read once more.
      setTimeout(() => setImmediate(close), DRAIN_MS).unref();
    });
    this.exited = child.then(({ exitCode, signal, originalMessage }) => {
      if (exitCode === undefined && !signal) this.#tell('stderr', Buffer.from(`${originalMessage}\n`));
      const exit = signal ? { signal } : { exit: exitCode ?? 127 };
      capture.note(exit);
      return exit;
    });
  }

  /** Bytes from the client. They go on once their line is whole. */
  write(bytes: Buffer): void {
    this.#unsent.push(bytes);
    this.#input.write(bytes);
    if (this.#lines.length > 0) this.#forward(bytes.length - bytes.lastIndexOf(NEWLINE) - 1);
  }

  /**
   * Reads an output only as fast as `sink` takes what it is given. Codex then waits for a client that does not
   * read, as it would without us, and nothing piles up in our memory.
   */
  keepPace(channel: 'stdout' | 'stderr', sink: Writable): void {
    const source = this.#child[channel];
    source.on('data', () => sink.writableNeedDrain && !this.#isEnding && source.pause());
    for (const event of ['drain', 'close']) sink.on(event, () => source.resume());
  }

  note(note: Note): void {
    this.#options.capture.note(note);
  }

  /** Closes stdin. A server then exits; any other command runs to its end. */
  end(): void {
    this.#input.end();
    if (this.#lines.length > 0) this.#forward(0);
    this.#options.capture.endInput();
    this.#child.stdin.end();
  }

  /** Passes on a signal that the client sent. */
  kill(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  /** Closes stdin and waits. Killing comes last, because it orphans the commands that Codex started. */
  async stop(): Promise<Exit> {
    this.#drain();
    this.end();
    const timer = setTimeout(() => this.kill('SIGKILL'), GRACE_MS);
    return this.exited.finally(() => clearTimeout(timer));
  }

  /** From now on all output is read, whatever the reader asks, so that none is lost and Codex can end. */
  #drain(): void {
    this.#isEnding = true;
    this.#child.stdout.resume();
    this.#child.stderr.resume();
  }

  #forward(unfinished: number): void {
    const all = Buffer.concat(this.#unsent);
    const whole = all.subarray(0, all.length - unfinished);
    this.#unsent = [all.subarray(whole.length)];
    this.#options.capture.add('stdin', whole);

    const lines = this.#lines.splice(0);
    const passed = lines.map((line) => this.#inspect(line));
    const unchanged = passed.every((line, index) => line === lines[index]);
    const bytes = unchanged
      ? whole
      : Buffer.concat(passed.flatMap((line) => (line ? [line, Buffer.of(NEWLINE)] : [])));
    if (this.#child.stdin.writable) this.#child.stdin.write(bytes);
    this.#answer();
  }

  #inspect(line: Buffer): Buffer | undefined {
    const frame = parseFrame(line.toString());
    if (!frame) return line;
    const handling = this.#options.windows?.refuse(frame) ??
      this.#options.inspect?.(frame) ?? { forward: frame };
    if ('answer' in handling)
      return void this.#answers.push(Buffer.from(`${stringifyJson(handling.answer)}\n`));
    if (handling.note) this.note(handling.note);
    return handling.forward === frame ? line : Buffer.from(stringifyJson(handling.forward));
  }

  #output(bytes: Buffer): void {
    this.#midLine = bytes.at(-1) !== NEWLINE;
    this.#tell('stdout', bytes);
    this.#answer();
  }

  #errors(bytes: Buffer): void {
    const { stageLog } = this.#options;
    const kept = stageLog ? Buffer.from(bytes.toString('latin1').replace(stageLog, ''), 'latin1') : bytes;
    if (kept.length > 0) this.#tell('stderr', kept);
  }

  #answer(): void {
    if (!this.#midLine) for (const bytes of this.#answers.splice(0)) this.#tell('stdout', bytes);
  }

  #tell(channel: 'stdout' | 'stderr', bytes: Buffer): void {
    this.#options.capture.add(channel, bytes);
    this.emit(channel, bytes);
  }
}
