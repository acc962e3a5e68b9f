import type { Config, MatchConfig, RedactRule } from '../config/config.ts';
import type { Finding } from '../findings.ts';
import { parseInvocation } from '../protocol/command-line.ts';
import type { RecordedProcess, Recording } from '../recording/format.ts';
import { applyChanges, fileChangesOf } from './apply-files.ts';
import type { Binding } from './match/live-values.ts';
import { Cast } from './serve/cast.ts';
import type { Connection } from './connection.ts';
import { faultNamed, stageFault, type FaultSpec, type StagedFault } from './faults/catalog.ts';
import { findingOf, type Mismatch } from './play/mismatch.ts';
import { Player } from './play/player.ts';
import { Privacy } from './match/privacy.ts';
import { replayFinding } from './rules.ts';
import { Session } from './serve/session.ts';

/** How to replay. It is plain data, so that a stand-in can carry it. */
export interface ReplaySettings {
  match: MatchConfig;
  redact: RedactRule[];
  /** Multiplies the recorded delays: 0 is instant, 1 is as recorded. */
  pace: number;
  /** Seconds of silence after which a replay that waits for the client ends. 0 is no limit. */
  stallTimeout: number;
  applyFiles: boolean;
  fault?: StagedFault;
}

export const DEFAULT_STALL_TIMEOUT = 10;

export interface ReplayOptions {
  /** `instant` (the default), `recorded`, or a factor for the recorded delays. */
  pace?: 'instant' | 'recorded' | number;
  /** Seconds of silence after which a replay that waits for the client fails. Default 10; 0 is no limit. */
  stallTimeout?: number;
  /** Makes the recorded file changes, inside the client's working directory. */
  applyFiles?: boolean;
  /** A fault to lay over the replay, such as `crash` or `crash@31`. */
  fault?: FaultSpec;
}

/** `processes` are those that the fault may strike. */
export function createReplay(
  recording: Recording,
  { pace = 'instant', stallTimeout = DEFAULT_STALL_TIMEOUT, applyFiles = false, fault }: ReplayOptions,
  { match, redact }: Config,
  processes = recording.processes.filter(isServer),
): Replay {
  return new Replay(recording, {
    match,
    redact,
    pace: typeof pace === 'number' ? pace : Number(pace === 'recorded'),
    stallTimeout,
    applyFiles,
    fault: fault && stageFault(fault, recording.path, processes),
  });
}

export interface Observer {
  onFinding(finding: Finding): void;
  /** The recorded processes that still fit what the client has sent. */
  onProgress?(players: readonly Player[]): void;
  onFault?(): void;
}

/** Whether a recorded process held a conversation, and was not just run for its output. */
export function isServer({ meta, entries }: RecordedProcess): boolean {
  return (
    meta.cmd === undefined ||
    parseInvocation(meta.cmd.slice(1)).serves ||
    entries.some(({ kind }) => kind === 'client')
  );
}

/** Whether a recorded process was a command such as `exec`. Unlike a probe, it must be run, and only once. */
export function isTurnCommand(process: RecordedProcess): boolean {
  return !isServer(process) && parseInvocation(process.meta.cmd!.slice(1)).runsTurn;
}

/** A recording with the settings to play it by. */
export class Replay {
  readonly recording: Recording;
  readonly settings: ReplaySettings;
  readonly privacy: Privacy;

  constructor(recording: Recording, settings: ReplaySettings) {
    this.recording = recording;
    this.settings = settings;
    this.privacy = new Privacy(settings.redact);
  }

  /** A player for one of its processes. `folders` pairs recorded folders with the live ones. */
  player(process: RecordedProcess, folders: Binding[]): Player {
    return new Player(process, {
      recording: this.recording,
      match: this.settings.match,
      privacy: this.privacy,
      folders,
    });
  }

  describe(mismatch: Mismatch): Finding {
    return findingOf(mismatch, this.recording.path, this.privacy);
  }

  /** Plays whichever of the players fits the client, by preference the first. Gives the exit code. */
  play(
    players: [Player, ...Player[]],
    connection: Connection,
    cwd: string,
    observer: Observer,
  ): Promise<number> {
    const { pace, stallTimeout, applyFiles, fault } = this.settings;
    const cast = new Cast(players);
    const overlay = fault && overlayOf(fault, connection, observer);
    const session = new Session(cast, connection, {
      pace,
      stallTimeout,
      overlay: overlay ?? {},
      describe: (mismatch) => this.describe(mismatch),
      onFinding: (finding) => observer.onFinding(finding),
      onProgress: () => observer.onProgress?.(cast.players),
      beforeFrame: ({ frame, line }, fail) => {
        const changes = applyFiles ? fileChangesOf(frame) : [];
        if (changes.length === 0) return undefined;
        return applyChanges(changes, [cwd, ...cast.lead.directories]).then((problem) => {
          if (problem === undefined) return;
          const message = `a file change was not applied: ${this.privacy.hideText(problem)}`;
          fail(replayFinding('file-not-applied', { recording: this.recording.path, line, message }));
        });
      },
    });
    return session.ended;
  }
}

function overlayOf(fault: StagedFault, { transport }: Connection, observer: Observer) {
  const { stdioOnly, overlay } = faultNamed(fault.name);
  if (stdioOnly && transport === 'socket') return undefined;
  let fired = false;
  return overlay({
    ...fault,
    fire() {
      if (!fired) observer.onFault?.();
      fired = true;
    },
  });
}
