import { PassThrough, Writable, type Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { TapeError } from '../../errors.ts';
import type { ClientMethod, SentFrame, SentMethod } from '../../protocol/declared.ts';
import { exitCodeOf } from '../../wire/connection.ts';
import type { Frame } from '../../wire/frame.ts';
import { isMendedByRecording } from '../advice.ts';
import { socketBeside } from '../launcher/address.ts';
import type { Launch } from '../launcher/link.ts';
import { relay } from '../launcher/relay.ts';
import { checkOptions, type TapeOptions } from '../options.ts';
import { ControlClient } from './client.ts';
import type { ControlMethod, Opened, PrintedFinding } from './server.ts';

/** A recording in use by one test. */
export interface Tape extends AsyncDisposable {
  readonly mode: 'record' | 'replay' | 'real';
  /** An executable that stands in for `codex`. It needs nothing from the environment. */
  readonly path: string;
  /** Variables that make a client find it: add them to those of the process that you start. */
  readonly env: Record<string, string>;
  /** A server with no process to start, for a client that takes a transport. */
  connect(): TapeStreams;
  /** The client's frames so far, as sent. An answer to a request of the server goes by that request's method. */
  sent<Method extends SentMethod = ClientMethod>(method?: Method): Promise<SentFrame<Method>[]>;
  /** Each start of the stand-in so far. */
  launches(): Promise<Pick<Launch, 'args' | 'cwd' | 'env'>[]>;
  /** The client's frame with this method once it has been sent, or the server's frame once this hold is reached. */
  waitFor(what: SentMethod | Wait): Promise<Frame>;
  /** Lets out the frames that an edit with this `hold` keeps back. */
  release(hold: string): Promise<void>;
  /** Throws if the client left the recording, and cleans up. While recording, this saves the file. */
  verify(): Promise<void>;
  /** Cleans up with no verdict, and saves nothing. */
  close(): Promise<void>;
}

/** `nth` counts from 1. `timeoutMs` is 10,000 by default. */
export type Wait = ({ method: SentMethod; nth?: number } | { hold: string }) & { timeoutMs?: number };

/** Named as on a child process: write lines of JSON to `stdin`, and read them from `stdout`. */
export interface TapeStreams {
  stdin: Writable;
  stdout: Readable;
  /** The exit code that a process would have had. */
  exited: Promise<number>;
}

/**
 * Replays a recording to a test's client, or records it if it does not exist yet.
 *
 * @example
 * await using tape = await openTape('test/tapes/chat.jsonl');
 * assert.equal(await ask('Hello', { codex: tape.path }), 'Hi there');
 * await tape.verify();
 */
export async function openTape(recording: string | URL, options: TapeOptions = {}): Promise<Tape> {
  const file = typeof recording === 'object' ? fileURLToPath(recording) : recording;
  // JSON would turn a value such as Infinity into null before the server could refuse it.
  const checked = checkOptions(options);
  const control = ControlClient.acquire();
  const { tape, path, env, mode } = await control
    .call<Opened>('open', { file, ...checked })
    .catch((error: unknown) => {
      control.release();
      throw error;
    });
  const connecting: Promise<unknown>[] = [];
  let verified: Promise<void> | undefined;
  let closed: Promise<void> | undefined;

  async function call<Result>(method: ControlMethod, params: object = {}): Promise<Result> {
    if (closed) throw new TapeError('usage', `${method}() must come before verify() and close()`, { file });
    await Promise.all(connecting.splice(0));
    return control.call<Result>(method, { ...params, tape });
  }

  function close(): Promise<void> {
    return (closed ??= call('close').then(() => control.release()));
  }

  async function verify(): Promise<void> {
    if (closed) throw new TapeError('usage', 'verify() must come before close()', { file });
    const { findings } = await call<{ findings: PrintedFinding[] }>('verify').finally(close);
    if (findings.length === 0) return;
    const lines = findings.map(({ text }) => text);
    // Test runners print a message and no other field.
    if (mode === 'replay' && options.expectLaunch !== false && findings.some(isMendedByRecording))
      lines.push('If this is intended, run the test again with CODEX_TAPE_RECORD=all.');
    throw new TapeError('mismatch', lines.join('\n'));
  }

  return {
    mode,
    path,
    env,
    connect() {
      const [stdin, stdout] = [new PassThrough(), new PassThrough()];
      const request = {
        executable: tape,
        args: ['app-server'],
        cwd: process.cwd(),
        env: { ...process.env } as Launch['env'],
        inProcess: true,
      };
      // The server must be able to end although the client has stopped reading.
      const stdio = { stdin, stdout: sink((bytes) => stdout.write(bytes)), stderr: sink(() => {}) };
      const { socket, accepted, exited } = relay(socketBeside(path), request, stdio);
      connecting.push(accepted);
      return {
        stdin,
        stdout,
        exited: exited.then(exitCodeOf).finally(() => [socket, stdout].forEach((stream) => stream.end())),
      };
    },
    sent: async (method) => (await call<{ frames: Frame[] }>('sent', { method })).frames,
    launches: async () => (await call<{ launches: Launch[] }>('launches')).launches,
    waitFor: async (what) =>
      (await call<{ frame: Frame }>('waitFor', typeof what === 'string' ? { method: what } : what)).frame,
    release: (hold) => call('release', { hold }).then(() => {}),
    verify: () => (verified ??= verify()),
    close,
    async [Symbol.asyncDispose]() {
      if (verified || closed) return close();
      if (mode !== 'record') return verify();
      // Disposal cannot tell a test that passed from one that threw.
      process.emitWarning(`${file} was not saved, because the test did not get to verify().`, 'codex-tape');
      return close();
    },
  };
}

function sink(take: (bytes: Buffer) => void): Writable {
  return new Writable({
    write(bytes: Buffer, _encoding, done) {
      if (bytes.length > 0) take(bytes);
      done();
    },
  });
}
