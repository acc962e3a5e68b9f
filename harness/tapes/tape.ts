import { PassThrough, Writable, type Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { loadConfig } from '../config/load.ts';
import { TapeError } from '../errors.ts';
import { judge } from '../report/outcome.ts';
import { formatFinding } from '../report/text.ts';
import { openDeck, type TapeOptions } from './deck.ts';

/** A recording in use by one test. */
export interface Tape extends AsyncDisposable {
  readonly mode: 'record' | 'replay';
  /** An executable that stands in for `codex`. It needs nothing from the environment. */
  readonly path: string;
  /** Variables that make a client find it: add them to those of the process that you start. */
  readonly env: Record<string, string>;
  /** A server in this process, for a client that takes a transport. */
  connect(): TapeStreams;
  /** Throws if the client left the recording, and cleans up. While recording, this saves the file. */
  verify(): Promise<void>;
  /** Cleans up with no verdict, and saves nothing. */
  close(): Promise<void>;
}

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
  const file = typeof recording === 'string' ? recording : fileURLToPath(recording);
  const config = await loadConfig();
  const deck = await openDeck(file, options, config, (remark) => process.emitWarning(remark, 'codex-tape'));
  const stopping = new Set<AbortController>();
  let verified: Promise<void> | undefined;
  let closed: Promise<void> | undefined;

  function close(): Promise<void> {
    for (const controller of stopping) controller.abort('SIGTERM');
    return (closed ??= deck.close());
  }

  async function verify(): Promise<void> {
    if (closed) throw new TapeError('usage', 'verify() must come before close()', { file });
    const report = await deck.finish().finally(close);
    const { exitCode, findings, unchecked } = judge(report, {
      failOn: 'risky',
      accept: config.accept,
      rulesInPlay: [],
    });
    if (exitCode === 0) return;
    const hint = 'If this is intended, run the test again with CODEX_TAPE_RECORD=all.';
    const lines = [
      ...findings.map((finding) => formatFinding(finding)),
      ...unchecked.map(({ reason }) => `${file}: ${reason}`),
    ];
    // Test runners print a message and no other field.
    if (exitCode === 1 && deck.mode === 'replay') lines.push(hint);
    throw new TapeError(exitCode === 1 ? 'mismatch' : 'unavailable', lines.join('\n'));
  }

  return {
    mode: deck.mode,
    get path() {
      return deck.standIn.path;
    },
    get env() {
      return deck.standIn.env;
    },
    connect() {
      const [stdin, stdout] = [new PassThrough(), new PassThrough()];
      // The server must be able to end although the client has stopped reading.
      const output = sink((bytes) => stdout.write(bytes));
      const controller = new AbortController();
      stopping.add(controller);
      const served = deck.serve({
        input: stdin,
        output,
        errors: sink(() => {}),
        transport: 'memory',
        stop: controller.signal,
      });
      return {
        stdin,
        stdout,
        exited: served.finally(() => [output, stdout].forEach((stream) => stream.end())),
      };
    },
    verify: () => (verified ??= verify()),
    close,
    async [Symbol.asyncDispose]() {
      if (verified || closed) return close();
      if (deck.mode === 'replay') return verify();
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
  }).on('error', () => {});
}
