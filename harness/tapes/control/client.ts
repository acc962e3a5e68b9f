import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Socket } from 'node:net';
import { performance } from 'node:perf_hooks';
import type { Readable, Writable } from 'node:stream';
import { TapeError } from '../../errors.ts';
import { packagePath } from '../../files.ts';
import { parseJson, stringifyJson, type Json } from '../../wire/json.ts';
import { LineSplitter } from '../../wire/lines.ts';
import type { ControlError } from './protocol.ts';
import type { ControlMethod } from './server.ts';

interface Response {
  id: number;
  result?: unknown;
  error?: ControlError;
}

let current: ControlClient | undefined;

/**
 * The `codex-tape control` that serves this process's tapes. It is a process of its own, so that a test may block
 * in `spawnSync` or fake the timers. It cleans up and ends when this process does, however that happens.
 */
export class ControlClient {
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  /** The working directory and the environment that it was started with. Tapes take their defaults from those. */
  readonly #surroundings: string;
  readonly #waiting = new Map<number, (response: Response) => void>();
  #lastId = 0;
  #users = 0;
  #hasEnded = false;

  /** Gives the running one, unless a test has changed the directory or the environment since. Call `release` later. */
  static acquire(): ControlClient {
    const surroundings = JSON.stringify([process.cwd(), process.env]);
    const earlier = current;
    if (!current || current.#hasEnded || current.#surroundings !== surroundings)
      current = new ControlClient(surroundings);
    current.#users++;
    if (earlier) earlier.#endIfUnused();
    return current;
  }

  private constructor(surroundings: string) {
    this.#surroundings = surroundings;
    // Tests may run on Bun. The tape server needs Node, under which it can read a launcher's named pipes.
    const node = process.versions.bun ? 'node' : process.execPath;
    this.#child = spawn(node, [packagePath('dist/codex-tape.cjs'), 'control'], {
      // A loader or a debugger that is meant for the tests would only slow it down. Under Yarn's Plug'n'Play,
      // the loader is also what finds our dependencies.
      env: {
        ...process.env,
        NODE_OPTIONS: process.versions.pnp && process.env.NODE_OPTIONS,
        CODEX_TAPE_TESTS_BEGAN: String(performance.timeOrigin),
      },
      stdio: ['pipe', 'pipe', 'inherit'],
      // Ctrl-C must not reach it before the tests have been torn down.
      detached: true,
      windowsHide: true,
    });
    const { stdin, stdout } = this.#child;
    const lines = new LineSplitter((line) => this.#settle(parseJson(line) as unknown as Response));
    stdout.on('data', (bytes: Buffer) => lines.write(bytes)).once('close', () => this.#onEnd());
    for (const source of [this.#child, stdin]) source.on('error', () => this.#onEnd());
    // A tape server that nobody waits for does not keep the tests from ending.
    for (const handle of [this.#child, stdin as Partial<Socket>]) handle.unref?.();
  }

  async call<Result>(method: ControlMethod, params: object): Promise<Result> {
    const id = ++this.#lastId;
    const line = `${stringifyJson({ id, method, params } as Json)}\n`;
    const { result, error } = await new Promise<Response>((resolve) => {
      this.#waiting.set(id, resolve);
      (this.#child.stdout as Socket).ref();
      if (this.#hasEnded) this.#onEnd();
      else this.#child.stdin.write(line);
    });
    if (error) throw new TapeError(error.data.code, error.message, error.data);
    return result as Result;
  }

  release(): void {
    // Bun cannot `unref` a child's stdin, so there an idle tape server would keep the program from ending.
    if (--this.#users === 0 && process.versions.bun && this === current) current = undefined;
    this.#endIfUnused();
  }

  #endIfUnused(): void {
    if (this.#users === 0 && this !== current) this.#child.stdin.end();
  }

  #settle(response: Response): void {
    this.#waiting.get(response.id)?.(response);
    this.#waiting.delete(response.id);
    if (this.#waiting.size === 0) (this.#child.stdout as Socket).unref();
  }

  #onEnd(): void {
    this.#hasEnded = true;
    const error: ControlError = { code: 0, message: 'the tape server has ended', data: { code: 'io' } };
    for (const id of this.#waiting.keys()) this.#settle({ id, error });
  }
}
