import type { Release } from '../codex/release.ts';
import type { Config } from '../config/config.ts';
import type { EditorOptions } from '../edits/editor.ts';
import type { Finding, Report } from '../findings.ts';
import type { RecordResult } from '../record/result.ts';
import type { Connection, Exit } from '../wire/connection.ts';
import type { Launch } from './launcher/link.ts';

/** What answers a tape's launches: the player, or real Codex. */
export interface BackEnd {
  /**
   * Serves one connection to its end. The launch's arguments are without those that choose a transport.
   * `client` holds the streams that `connection` leads to in the end, which fill up when the client does not read.
   */
  serve(
    launch: Launch,
    connection: Connection,
    onFinding: (finding: Finding) => void,
    client: Connection,
  ): Promise<Exit>;
  /** What is wrong with the launches taken together. Real Codex is stopped for this. */
  judge(): Promise<Pick<Report, 'findings' | 'unchecked'>>;
  /** Whether a server that is still running needs another frame from its client. */
  readonly isWaiting?: boolean;
  /** Writes the recording that `judge` has found no fault with. */
  save?(): Promise<void>;
  close?(): Promise<void>;
}

/** What every tape of one tape server shares. */
export interface TapeContext {
  config: Config;
  /** Tells the user what happened, such as that a file was recorded. */
  remark: (text: string) => void;
  check?: CheckHooks;
}

/** Names the folder of the `check -- COMMAND` that this process runs below, if there is one. */
export const CHECK_FOLDER = 'CODEX_TAPE_CHECK';

/** How such a check steers one tape. */
export interface CheckHooks extends Pick<EditorOptions, 'firstActions'> {
  release: Release;
  /** The release for the launch that is being served. */
  releaseOfLaunch(): Release;
  onResult(result: RecordResult): void;
  watch(backEnd: BackEnd): BackEnd;
}

export const NEVER_SPAWNED_HINT =
  'The client must start the `codex` that is first on PATH, or the one that CODEX_TAPE_BIN names.';
