import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileError } from '../../files.ts';
import type { Finding } from '../../findings.ts';
import {
  lastMessageIn,
  outputFileOf,
  parseInvocation,
  worksWhereStarted,
} from '../../protocol/command-line.ts';
import { isClientMade, type RecordedProcess } from '../../recording/format.ts';
import { versionOf } from '../../recording/version.ts';
import { bytesOutput, type Output } from '../../replay/play/output.ts';
import type { Player } from '../../replay/play/player.ts';
import type { Replay } from '../../replay/replay.ts';
import { replayFinding } from '../../replay/rules.ts';
import { Writer } from '../../replay/serve/writer.ts';
import type { Connection, Exit } from '../../wire/connection.ts';
import type { Frame } from '../../wire/frame.ts';
import { LineSplitter } from '../../wire/lines.ts';
import type { Launch } from '../launcher/link.ts';
import { readNamedFiles } from '../named-files.ts';
import { argumentsOf, COMMAND_LINE, commandFrame, isServer, type NewPlayer } from './processes.ts';
import { refusal, unexpectedLaunch } from './refusal.ts';

/** A recording's processes that are not servers, such as probes and `codex exec`, and which of them have been run. */
export class RecordedCommands {
  readonly #replay: Replay;
  readonly #unplayed: Set<RecordedProcess>;
  /** The latest first. */
  readonly #played: RecordedProcess[] = [];

  constructor(replay: Replay) {
    this.#replay = replay;
    this.#unplayed = new Set(
      replay.recording.processes.filter((process) => !parseInvocation(argumentsOf(process)).serves),
    );
  }

  play(
    launch: Launch,
    connection: Connection,
    newPlayer: NewPlayer,
    onFinding: (finding: Finding) => void,
  ): Promise<Exit> {
    const signalled = once(connection.events, 'signal').then(([signal]) => ({ signal: signal as string }));
    return Promise.race([signalled, this.#play(launch, connection, newPlayer, onFinding)]);
  }

  /** Each recorded command is required, except that one run is enough for one that only reads. */
  omissions(): Finding[] {
    const { recording, privacy } = this.#replay;
    const commandOf = (process: RecordedProcess) => ['codex', ...argumentsOf(process)].join(' ');
    const seen = new Set(this.#played.map(commandOf));
    return [...this.#unplayed].flatMap((process) => {
      const { effect } = parseInvocation(argumentsOf(process));
      const command = commandOf(process);
      if (effect === 'informs' || isServer(process) || (!isClientMade(process) && effect !== 'runs-turn'))
        return [];
      if (effect === 'reads' && seen.has(command)) return [];
      seen.add(command);
      const message = `the client never ran \`${privacy.hideText(command)}\``;
      return replayFinding('never-spawned', { recording: recording.path, line: process.line, message });
    });
  }

  async #play(
    launch: Launch,
    connection: Connection,
    newPlayer: NewPlayer,
    onFinding: (finding: Finding) => void,
  ): Promise<Exit> {
    const live: Frame = { ...commandFrame(launch.args), files: readNamedFiles(launch) };
    if (worksWhereStarted(launch.args)) live.cwd = launch.cwd;
    const find = () => this.#find(live, newPlayer);
    let player = find();
    if (player && inputOf(player.process).length > 0) {
      live.stdin = await readLines(connection);
      player = find();
    }

    const version = player ? undefined : this.#knownVersion(launch.args);
    if (version) return write([bytesOutput('stdout', `codex-cli ${version}\n`)], connection);
    if (!player) {
      const similar = [...this.#unplayed, ...this.#played]
        .filter((process) => argumentsOf(process)[0] === launch.args[0])
        .map((process) => ({ player: newPlayer(process), frame: frameOf(process, live) }));
      onFinding(refusal(this.#replay, live, similar));
      return { exit: 1 };
    }
    if (this.#unplayed.delete(player.process)) {
      this.#played.unshift(player.process);
    } else if (parseInvocation(launch.args).effect === 'runs-turn') {
      onFinding(unexpectedLaunch(this.#replay, live, ' more often than the recording holds it'));
      return { exit: 1 };
    }
    const outputs = player.start();
    writeLastMessage(launch, outputs);
    return write(outputs, connection);
  }

  /** Launches that are alike get their recorded processes in turn. The last one serves any further launch. */
  #find(live: Frame, newPlayer: NewPlayer): Player | undefined {
    for (const group of [this.#unplayed, this.#played]) {
      for (const process of group) {
        const player = newPlayer(process);
        if (player.matcher.match(COMMAND_LINE, frameOf(process, live), live)) return player;
      }
    }
    return undefined;
  }

  /** A recording that no client made holds no probes, but it does say which version it is of. */
  #knownVersion(args: string[]): string | undefined {
    const { recording } = this.#replay;
    const isAsked = args.length === 1 && ['--version', '-V'].includes(args[0]!);
    return isAsked && !recording.processes.some(isClientMade) ? versionOf(recording) : undefined;
  }
}

/** A recorded command as a frame to compare with the live one. What only one of them knows is left out. */
function frameOf(process: RecordedProcess, live: Frame): Frame {
  return {
    ...commandFrame(argumentsOf(process)),
    files: process.meta.files ?? live.files,
    cwd: live.cwd && (process.meta.cwd ?? live.cwd),
    stdin: live.stdin && inputOf(process),
  };
}

function inputOf({ entries }: RecordedProcess): string[] {
  return entries.flatMap((entry) => (entry.kind === 'note' ? (entry.note.stdin ?? []) : []));
}

async function readLines({ input }: Connection): Promise<string[]> {
  const lines: string[] = [];
  const splitter = new LineSplitter((line) => lines.push(line));
  await once(
    input.on('data', (bytes: Buffer) => splitter.write(bytes)),
    'end',
  );
  splitter.end();
  return lines;
}

/** Writes the file of `codex exec -o`. Its path is the live client's, and never comes from the recording. */
function writeLastMessage({ args, cwd }: Launch, outputs: Output[]): void {
  const name = outputFileOf(args);
  if (name === undefined || outputs.some(({ kind }) => kind === 'exit')) return;
  const printed = outputs.flatMap((output) =>
    output.kind === 'frame'
      ? `${output.text}\n`
      : output.kind === 'bytes' && output.stream === 'stdout'
        ? output.bytes.toString()
        : [],
  );
  try {
    writeFileSync(resolve(cwd, name), lastMessageIn(printed.join(''), args));
  } catch (error) {
    throw fileError(name, 'write', error);
  }
}

function write(outputs: Output[], connection: Connection): Promise<Exit> {
  return new Promise((onExit) =>
    new Writer(connection, { onExit }).push([...outputs, { kind: 'exit', exit: { exit: 0 } }]),
  );
}
