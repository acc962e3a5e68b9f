import { inspect, types } from 'node:util';
import type { Account } from '../backend/account.ts';
import type { Script } from '../backend/script.ts';
import type { CheckedEdit } from '../edits/edit.ts';
import type { FaultSpec } from '../edits/faults/catalog.ts';
import { TapeError } from '../errors.ts';
import type { ReplayOptions } from '../replay/replay.ts';

export const RECORD_MODES = ['none', 'once', 'all', 'real'] as const;
export type RecordMode = (typeof RECORD_MODES)[number];

export interface TapeOptions extends ReplayOptions {
  /**
   * `once` records a file that does not exist yet, `all` records it again, and `none` only replays. `real` runs
   * real Codex, and reads and saves nothing.
   * Default: the variable `CODEX_TAPE_RECORD`, else `none` when `CI` is set, else `once`.
   */
  record?: RecordMode;
  /** The release to record on: a version, `latest` or a path. */
  codex?: string;
  /** What the model does while recording: a script, or the path of a JSON file that holds one. */
  model?: string | Script;
  /** Who is logged in while recording: an account, or the path of a JSON file that holds one. */
  account?: string | Account;
  /** How this test's server differs from the real one: a list of edits, or the path of a JSON file that holds one. */
  edits?: string | CheckedEdit[];
  /** A fault to lay over the replay, such as `crash`. */
  fault?: FaultSpec;
  /** `false` for a test whose client must not start Codex at all. No file is read or saved. */
  expectLaunch?: boolean;
  /** Records with your own login and the real model. */
  live?: boolean;
  /** A Codex home whose config and skills the recording starts from. */
  home?: string;
  /** Lets Codex load the project's `.codex/` while recording, and start the MCP servers in it. */
  trustProject?: boolean;
}

/** Timers cannot wait for longer. */
export const MAX_SECONDS = 1_000_000;

/** A test for a value, and the words for what passes it. */
export type ValueCheck = [fits: (value: unknown) => boolean, expected: string];

export const isAmount = (value: unknown, most = MAX_SECONDS) =>
  typeof value === 'number' && value >= 0 && value <= most;

export const TEXT: ValueCheck = [(value) => typeof value === 'string' && value !== '', 'a text'];
export const SECONDS: ValueCheck = [isAmount, `a number from 0 to ${MAX_SECONDS}`];
export const COUNT: ValueCheck = [
  (value) => Number.isInteger(value) && (value as number) > 0,
  'a whole number from 1 on',
];
export const PACE: ValueCheck = [
  (value) => value === 'instant' || value === 'recorded' || isAmount(value),
  'instant, recorded or a number such as 0.5',
];
const FLAG: ValueCheck = [(value) => typeof value === 'boolean', 'true or false'];
const LIST_OR_FILE: ValueCheck = [
  (value) => TEXT[0](value) || Array.isArray(value),
  'a list, or the path of a JSON file',
];
const EDITS: ValueCheck = [
  (value) => LIST_OR_FILE[0](value) && isData(value),
  'a list that holds no function and no regular expression, or the path of a JSON file',
];
const MODE: ValueCheck = [
  (value) => RECORD_MODES.includes(value as RecordMode),
  `one of ${RECORD_MODES.join(', ')}`,
];

const OPTIONS: Record<keyof TapeOptions, ValueCheck> = {
  record: MODE,
  codex: TEXT,
  model: LIST_OR_FILE,
  account: [(value) => TEXT[0](value) || typeof value === 'object', 'an object, or the path of a JSON file'],
  edits: EDITS,
  fault: TEXT,
  expectLaunch: FLAG,
  live: FLAG,
  home: TEXT,
  trustProject: FLAG,
  pace: PACE,
  stallTimeout: SECONDS,
  applyFiles: FLAG,
};

/** JSON would leave a function out and empty a regular expression, so that a `where` came to mean something else. */
function isData(value: unknown): boolean {
  if (typeof value === 'function' || types.isRegExp(value)) return false;
  return typeof value !== 'object' || value === null || Object.values(value).every(isData);
}

export function checkValue(name: string, value: unknown, [fits, expected]: ValueCheck): void {
  if (fits(value)) return;
  const message = value === undefined ? `${name} is missing` : `${name} cannot be ${inspect(value)}`;
  throw new TapeError('usage', message, { hint: `Give ${expected}.` });
}

/** Checks each field of an object, and gives those that are set. One that is `null` counts as not given. */
export function checkFields(given: object, checks: Record<string, ValueCheck>, kind: string): object {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(checks, name)) {
      throw new TapeError('usage', `${name} is no ${kind}`, {
        hint: `There are: ${Object.keys(checks).join(', ') || 'none'}.`,
      });
    }
    checkValue(name, value, checks[name]!);
  }
  return Object.fromEntries(entries);
}

/** Checks options that have not come through the command line. */
export function checkOptions(given: object): TapeOptions {
  return checkFields(given, OPTIONS, 'option of a tape');
}

/** The record mode that the option or the environment asks for, if either does. */
export function askedMode({ record }: TapeOptions): RecordMode | undefined {
  const asked = record ?? (process.env.CODEX_TAPE_RECORD || undefined);
  if (asked !== undefined) checkValue('CODEX_TAPE_RECORD', asked, MODE);
  return asked as RecordMode | undefined;
}

export function defaultMode(): RecordMode {
  return ['', '0', 'false'].includes(process.env.CI ?? '') ? 'once' : 'none';
}
