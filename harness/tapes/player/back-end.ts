import { resolve } from 'node:path';
import { realPath } from '../../files.ts';
import type { Finding } from '../../findings.ts';
import { parseInvocation } from '../../protocol/command-line.ts';
import type { LiveFolders } from '../../replay/play/player.ts';
import type { Replay } from '../../replay/replay.ts';
import { replayFinding } from '../../replay/rules.ts';
import { formatFinding } from '../../report/text.ts';
import type { Connection, Exit } from '../../wire/connection.ts';
import { NEVER_SPAWNED_HINT, type BackEnd } from '../back-end.ts';
import type { Launch } from '../launcher/link.ts';
import { RecordedCommands } from './commands.ts';
import { isIdle, type NewPlayer } from './processes.ts';
import { RecordedServers } from './servers.ts';

/** Answers each launch from the recorded process that it stands for. */
export class PlayerBackEnd implements BackEnd {
  readonly #replay: Replay;
  readonly #project: string | undefined;
  readonly #servers: RecordedServers;
  readonly #commands: RecordedCommands;
  #launches = 0;

  /** `project` is the folder that recordings call `/workspace`, if it is known. */
  constructor(replay: Replay, project: string | undefined) {
    this.#replay = replay;
    this.#project = project;
    this.#servers = new RecordedServers(replay);
    this.#commands = new RecordedCommands(replay);
  }

  /** Plans the first server and tries its first frame, so that no client has to wait for that work. */
  prepare(): this {
    const [process] = this.#servers.processes;
    const player = process && this.#replay.player(process, undefined);
    player?.start();
    if (player?.awaited) player.receive(player.awaited.message.entry.frame);
    return this;
  }

  get isWaiting(): boolean {
    return this.#servers.isWaiting;
  }

  serve(launch: Launch, connection: Connection, onFinding: (finding: Finding) => void): Promise<Exit> {
    const folders = this.#foldersOf(launch);
    const newPlayer: NewPlayer = (process) => this.#replay.player(process, folders);
    const report = (finding: Finding) => {
      onFinding(finding);
      connection.errors.write(`${formatFinding(finding)}\n`);
    };
    this.#launches++;
    this.#replay.privacy.addLaunch(launch.env);
    const recorded = parseInvocation(launch.args).serves ? this.#servers : this.#commands;
    return recorded.play(launch, connection, newPlayer, report);
  }

  async judge() {
    const { path: recording, processes } = this.#replay.recording;
    const [server] = this.#servers.processes.filter((process) => !isIdle(process));
    const first = server ?? (this.#launches === 0 ? processes[0] : undefined);
    if (!first || this.#servers.launches > 0) {
      return { findings: [...this.#servers.omissions(), ...this.#commands.omissions()], unchecked: [] };
    }
    const message = `the client never started codex${this.#servers.processes.length > 0 ? ' app-server' : ''}`;
    const finding = replayFinding('never-spawned', {
      recording,
      line: first.line,
      message,
      hint: NEVER_SPAWNED_HINT,
    });
    return { findings: [finding], unchecked: [] };
  }

  #foldersOf({ cwd, env: { CODEX_HOME } }: Launch): LiveFolders | undefined {
    if (this.#project === undefined) return undefined;
    return { project: this.#project, cwd, codexHome: CODEX_HOME && realPath(resolve(cwd, CODEX_HOME)) };
  }
}
