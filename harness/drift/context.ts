import type { Release } from '../codex/release.ts';
import type { Drift } from '../compare/rules.ts';
import type { Config } from '../config/config.ts';
import type { Unchecked } from '../findings.ts';
import type { Recording } from '../recording/format.ts';

export interface CheckContext {
  /** The release in question. */
  release: Release;
  /** The release to hold it against: the one that a recording was made on, unless the user names another. */
  baselineOf: (recording: Recording) => Promise<Release>;
  /** The release that a recording was made on, whatever the user names. */
  ownReleaseOf: (recording: Recording) => Promise<Release>;
  config: Config;
  /** Starts a run of Codex once there is room for it. All the recordings of a check share that room. */
  inTurn: <Result>(run: () => Promise<Result>) => Promise<Result>;
}

/** What checking one recording gave. */
export interface Checked {
  findings: Drift[];
  unchecked: Unchecked[];
}
