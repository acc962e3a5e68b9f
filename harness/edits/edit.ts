import type { Checked } from '../protocol/declared.ts';
import type { JsonObject } from '../wire/json.ts';

/** One way in which a test's server differs from the real one. docs/edits.md describes each field. */
export interface Edit {
  /** A method: the response to the client's request of that name, or else the notification or server request. */
  at: string;
  /** A part of the frame's result or params, or of the params of the request that it answers. */
  where?: JsonObject;
  /** Which match to edit, from 1, counted over the whole tape. Without it, every match is edited. */
  nth?: number;
  /** Merged deeply into the result or params. `null` is a value, and a list replaces a list. */
  merge?: JsonObject;
  /** Answers the request with this error. The request reaches neither Codex nor the replay. */
  error?: { code: number; message: string } & JsonObject;
  drop?: boolean;
  before?: Addition[];
  after?: Addition[];
  /** Keeps the frame, and all that follows from it, until the test releases this name. */
  hold?: string;
  /** The result breaks Codex's schema on purpose, so `check` does not report it. */
  invalid?: boolean;
}

/** An edit as users write it. After `codex-tape types`, its method and keys are checked. */
export type CheckedEdit = Checked<Edit>;

/** A line of output, the end of the process, or a frame. */
export type Addition =
  { stdout: string } | { stderr: string } | { exit: number } | { signal: string } | JsonObject;

/** The keys that mark an addition as something other than a frame. */
export const PROCESS_KEYS = ['stdout', 'stderr', 'exit', 'signal'];

export function isFrameAddition(addition: JsonObject): boolean {
  return !PROCESS_KEYS.some((key) => key in addition);
}

/** Whether an edit may keep Codex from work that the client would otherwise have it do. */
export function cutsShort({ error, before = [], after = [] }: Edit): boolean {
  return error !== undefined || [...before, ...after].some((added) => 'exit' in added || 'signal' in added);
}

/** How messages name an edit. */
export function nameEdit({ at }: Edit, index: number): string {
  return `edits[${index}] (at ${at})`;
}
