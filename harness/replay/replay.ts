import type { Config, MatchConfig } from '../config/config.ts';
import type { Finding } from '../findings.ts';
import type { RecordedProcess, Recording } from '../recording/format.ts';
import { FileWriter } from './files/apply.ts';
import { Privacy } from './match/privacy.ts';
import { findingOf, type Mismatch } from './play/mismatch.ts';
import { Player, type LiveFolders } from './play/player.ts';

export const DEFAULT_STALL_TIMEOUT = 10;

export interface ReplayOptions {
  /** `instant` (the default), `recorded`, or a factor for the recorded delays. */
  pace?: 'instant' | 'recorded' | number;
  /** Seconds of silence after which a replay that waits for the client fails. Default 10; 0 is no limit. */
  stallTimeout?: number;
  /** Makes the recorded file changes, inside the client's working directory. */
  applyFiles?: boolean;
}

/** A recording with the settings to play it by. */
export class Replay {
  readonly recording: Recording;
  /** Multiplies the recorded delays: 0 is instant, 1 is as recorded. */
  readonly pace: number;
  readonly stallTimeout: number;
  readonly applyFiles: boolean;
  readonly privacy: Privacy;
  readonly files: FileWriter;
  readonly #match: MatchConfig;

  constructor(
    recording: Recording,
    { pace = 'instant', stallTimeout = DEFAULT_STALL_TIMEOUT, applyFiles = false }: ReplayOptions,
    { match, redact }: Pick<Config, 'match' | 'redact'>,
  ) {
    this.recording = recording;
    this.pace = typeof pace === 'number' ? pace : Number(pace === 'recorded');
    this.stallTimeout = stallTimeout;
    this.applyFiles = applyFiles;
    this.privacy = new Privacy(redact);
    this.files = new FileWriter(recording, this.privacy);
    this.#match = match;
  }

  /** A player for one of its processes. */
  player(process: RecordedProcess, folders?: LiveFolders): Player {
    return new Player(process, {
      recording: this.recording,
      match: this.#match,
      privacy: this.privacy,
      folders,
    });
  }

  describe(mismatch: Mismatch): Finding {
    return findingOf(mismatch, this.recording.path, this.privacy);
  }
}
