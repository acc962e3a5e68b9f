import { itemIdOf, threadIdOf, turnIdOf } from '../protocol/ids.ts';
import type { Exit } from '../wire/connection.ts';
import type { Frame } from '../wire/frame.ts';
import { isObject, mapJson, valueAt, type Json, type JsonObject } from '../wire/json.ts';
import { isFrameAddition, type Edit } from './edit.ts';
import { frameOutput, stderr, stdout, type Output } from './output.ts';
import { contentKey, contentOf, type TrackedFrame } from './frame-tracker.ts';

/** What is done to one frame. Edits and faults both come down to this. */
export interface Action {
  /** Answers a client's request in place of the server. */
  error?: JsonObject;
  /** The client is expected to send that request again, so the server is not told of it. */
  expectsRetry?: boolean;
  change?: (frame: Frame) => Frame;
  drop?: boolean;
  /** What goes out in place of the frame's line, which is empty if it was dropped. */
  replace?: (line: Buffer) => Output[];
  before?: AddedOutput[];
  after?: AddedOutput[];
  hold?: string;
  /** A hold without a name. It is asked again whenever the client has answered an added request. */
  isHeld?(): boolean;
}

/** A frame stays a frame until it is written, so that the answer to an added request can be recognised. */
export type AddedOutput = Output | { frame: Frame };

export function outputOf(addition: AddedOutput): Output {
  return 'frame' in addition ? frameOutput(addition.frame) : addition;
}

/** Whether `at` and `where` fit. An `error` edit is about the client's request, and any other about the server's frame. */
export function isMatch({ at, where, error }: Edit, tracked: TrackedFrame): boolean {
  if (tracked.method !== at || (tracked.sender === 'client') !== (error !== undefined)) return false;
  return !where || contains(contentOf(tracked), where) || contains(tracked.request?.params, where);
}

/** Whether the edit does nothing but drop the response to this request of the client. */
export function dropsResponseTo(edit: Edit, { sender, kind, method, frame }: TrackedFrame): boolean {
  const { at, where, drop, before, after, hold } = edit;
  if (!drop || before || after || hold || sender !== 'client' || kind !== 'request') return false;
  return method === at && (!where || contains(frame.params, where));
}

/** Why an edit did not apply, and what to do about it. */
export type Miss = [reason: string, hint: string];

/** What keeps an edit's `merge` from a frame that it matches, if anything does. */
export function obstacleTo({ merge, invalid }: Edit, tracked: TrackedFrame): Miss | undefined {
  const key = contentKey(tracked);
  if (!merge || !key) return undefined;
  if (key === 'result' && !(key in tracked.frame))
    return [
      'the response was an error, which has no result to merge into',
      'Use `error`, or `drop` with `before`.',
    ];
  if (key in merge && !invalid && valueAt(contentOf(tracked), key) === undefined)
    return [
      `\`merge\` is a part of the ${key} already, and has the key "${key}"`,
      'Leave out that outer key.',
    ];
  return undefined;
}

/** What an edit does to a frame that it matches. */
export function actionOf(edit: Edit, tracked: TrackedFrame): Action {
  const { error, merge, drop, before, after, hold } = edit;
  const key = contentKey(tracked);
  const patch = merge && withIds(key ? { [key]: merge } : merge, tracked);
  const toOutput = (addition: JsonObject) => addedOutputOf(addition, tracked);
  return {
    error,
    change: patch && ((frame) => merged(frame, patch) as Frame),
    drop,
    before: before?.map(toOutput),
    after: after?.map(toOutput),
    hold,
  };
}

function addedOutputOf(addition: JsonObject, tracked: TrackedFrame): AddedOutput {
  if (isFrameAddition(addition)) return { frame: withIds(addition, tracked) };
  if (typeof addition.stdout === 'string') return stdout(asLine(addition.stdout));
  if (typeof addition.stderr === 'string') return stderr(asLine(addition.stderr));
  return { end: addition as Exit };
}

function asLine(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`;
}

const ID_VARIABLES = new Map<unknown, (frame: Frame) => string | undefined>([
  ['$threadId', threadIdOf],
  ['$turnId', turnIdOf],
  ['$itemId', itemIdOf],
]);

/** Ids differ from run to run, so an edit writes a variable for those of the frame that it is at. */
function withIds(value: JsonObject, { frame, request }: TrackedFrame): JsonObject {
  return mapJson(value, {
    leaf(leaf) {
      const idIn = ID_VARIABLES.get(leaf);
      return idIn ? (idIn(frame) ?? (request && idIn(request)) ?? null) : leaf;
    },
  });
}

/** Each element of a list in `part` must be somewhere in the value's list. An empty list fits only an empty one. */
export function contains(value: Json | undefined, part: Json | undefined): boolean {
  if (Array.isArray(part)) {
    if (!Array.isArray(value)) return false;
    if (part.length === 0) return value.length === 0;
    return part.every((wanted) => value.some((element) => contains(element, wanted)));
  }
  if (!isObject(part)) return value === part;
  return isObject(value) && Object.keys(part).every((key) => contains(valueAt(value, key), part[key]));
}

export function merged(value: Json | undefined, patch: Json | undefined): Json | undefined {
  if (!isObject(value) || !isObject(patch)) return patch;
  const changed = Object.keys(patch).map((key) => [key, merged(valueAt(value, key), patch[key])]);
  return Object.fromEntries([...Object.entries(value), ...changed]) as JsonObject;
}
