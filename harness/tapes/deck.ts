import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Script } from '../backend/script.ts';
import { createScratch, type Scratch } from '../codex/scratch.ts';
import type { Config } from '../config/config.ts';
import { TapeError } from '../errors.ts';
import type { Report } from '../findings.ts';
import { readRecording } from '../recording/read.ts';
import type { Server } from '../replay/connection.ts';
import { createReplay, type Replay, type ReplayOptions } from '../replay/replay.ts';
import { dispatch } from './dispatch.ts';
import { installStandIn, type StandIn } from './install.ts';
import { memoryJournal, readJournal, type Event } from './journal.ts';
import { forkRecorder } from './recorder-process.ts';
import { relay } from './relay.ts';
import { patienceFor, verdictOf } from './verdict.ts';

export const RECORD_MODES = ['none', 'once', 'all'] as const;

export interface TapeOptions extends ReplayOptions {
  /**
   * `once` records a file that does not exist yet, `all` records it again, and `none` only replays.
   * Default: the variable `CODEX_TAPE_RECORD`, else `none` when `CI` is set, else `once`.
   */
  record?: (typeof RECORD_MODES)[number];
  /** The release to record on: a version, `latest` or a path. */
  codex?: string;
  /** What the model does while recording: a script, or the path of a JSON file that holds one. */
  model?: string | Script;
  /** Records with your own login and the real model. */
  live?: boolean;
  /** A Codex home whose config and skills the recording starts from. */
  home?: string;
  /** Lets Codex load the project's `.codex/` while recording, and start the MCP servers in it. */
  trustProject?: boolean;
}

/** Records or replays one file, for any number of clients. */
export interface Deck {
  readonly mode: 'record' | 'replay';
  readonly standIn: StandIn;
  /** Serves a client in this process. */
  serve: Server;
  /** What the replay has journaled so far. */
  events(): Event[];
  /** Gives the verdict. A recording is saved now, if nothing is wrong with it. */
  finish(): Promise<Report>;
  close(): Promise<void>;
}

const POLL_MS = 5;
/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_SOCKET_FOLDER = 64;

export async function openDeck(
  file: string,
  options: TapeOptions,
  config: Config,
  remark: (text: string) => void,
): Promise<Deck> {
  const mode = modeOf(options);
  const exists = existsSync(file);
  if (mode === 'none' && !exists) {
    throw new TapeError(
      'io',
      `there is no such recording, and recording is off${options.record || process.env.CODEX_TAPE_RECORD ? '' : ' in CI'}`,
      {
        file,
        hint: 'Record it on your own machine and commit it, or ask for a recording with --record once.',
      },
    );
  }
  if (mode !== 'all' && exists) return replayDeck(createReplay(readRecording(file), options, config));
  if (options.fault) {
    throw new TapeError('usage', 'a fault is laid over a replay, and this run would record', {
      file,
      hint: 'Record without the fault first.',
    });
  }
  return recordDeck(file, options, config, remark);
}

function modeOf({ record }: TapeOptions): (typeof RECORD_MODES)[number] {
  const { CODEX_TAPE_RECORD, CI = '' } = process.env;
  const asked = record ?? (CODEX_TAPE_RECORD || (['', '0', 'false'].includes(CI) ? 'once' : 'none'));
  const mode = RECORD_MODES.find((known) => known === asked);
  if (mode) return mode;
  throw new TapeError('usage', `there is no record mode ${asked}`, {
    hint: `Give one of ${RECORD_MODES.join(', ')}.`,
  });
}

export function replayDeck(replay: Replay): Deck {
  const project = process.cwd();
  const local: Event[] = [];
  const journal = memoryJournal(local);
  // A test that stays in its own process never touches the disk.
  let installed: { scratch: Scratch; standIn: StandIn } | undefined;
  const journaled = () => (installed ? readJournal(installed.scratch.root) : []);
  const events = () => local.concat(journaled());
  return {
    mode: 'replay',
    get standIn() {
      if (installed) return installed.standIn;
      const { recording, settings } = replay;
      const scratch = createScratch();
      const file = resolve(project, recording.path);
      installed = {
        scratch,
        standIn: installStandIn(scratch, { kind: 'replay', file, name: recording.path, project, settings }),
      };
      return installed.standIn;
    },
    serve: (connection) => dispatch(replay, { cwd: project, project }, connection, journal),
    events,
    async finish() {
      await setImmediate();
      const start = performance.now();
      while (performance.now() - start < patienceFor(journaled())) await sleep(POLL_MS);
      return verdictOf(replay, events());
    },
    close: async () => installed?.scratch.remove(),
  };
}

async function recordDeck(
  file: string,
  options: TapeOptions,
  config: Config,
  remark: (text: string) => void,
): Promise<Deck> {
  const { codex = config.codex, model, live, home, trustProject } = options;
  const cwd = process.cwd();
  const isTooDeep = process.platform !== 'win32' && Buffer.byteLength(tmpdir()) > LONGEST_SOCKET_FOLDER;
  const scratch = createScratch(isTooDeep ? '/tmp' : tmpdir());
  const socket =
    process.platform === 'win32' ? `\\\\.\\pipe\\${basename(scratch.root)}` : join(scratch.root, 'sock');
  const settings = {
    file,
    socket,
    codex,
    model,
    live,
    home,
    trustProject,
    workspace: cwd,
    redact: config.redact,
  };
  const recorder = await forkRecorder(settings, remark).catch((error: unknown) => {
    scratch.remove();
    throw error;
  });
  return {
    mode: 'record',
    standIn: installStandIn(scratch, { kind: 'record', socket }),
    serve: (connection) => relay(socket, { args: ['app-server'], cwd, env: process.env }, connection),
    events: () => [],
    finish: () => recorder.save(),
    async close() {
      await recorder.close();
      scratch.remove();
    },
  };
}
