import type { Frame } from '../wire/frame.ts';
import { arrayAt, isObject, valueAt, type Json, type JsonObject } from '../wire/json.ts';
import { isToolData, threadIdOf, turnIdOf } from './ids.ts';

// The frames that faults make up, in the shapes that real Codex gives them. `at` is the frame that they stand
// before. The names with a dot are the events of `codex exec --json`, which have a `type` and no method.

export const TURN_ENDS = new Set(['turn/completed', 'turn.completed', 'turn.failed']);

/** What carries the first words of an answer. */
export const ANSWER_METHODS = new Set(['item/agentMessage/delta', 'item.completed']);

const UNKNOWN = 'codexTapeUnknown';
const ITEM_ID = 'codex-tape-item';

export const STRAY_RESPONSE: Frame = { id: 900_002, result: {} };

export function isEvent(frame: Frame): frame is Frame & { type: string } {
  return frame.method === undefined && typeof frame.type === 'string';
}

function scopeOf(frame: Frame): JsonObject {
  return { threadId: threadIdOf(frame), turnId: turnIdOf(frame) };
}

export function unknownNotification(at: Frame): Frame {
  return isEvent(at) ? { type: 'codex_tape.unknown' } : { method: 'codexTape/unknown', params: scopeOf(at) };
}

export function unknownRequest(at: Frame): Frame {
  return { method: 'codexTape/unknownRequest', id: 900_001, params: scopeOf(at) };
}

export function unknownItem(at: Frame): Frame[] {
  const item = { type: UNKNOWN, id: ITEM_ID };
  if (isEvent(at)) return ['item.started', 'item.completed'].map((type) => ({ type, item }));
  return [
    { method: 'item/started', params: { item, ...scopeOf(at), startedAtMs: 0 } },
    { method: 'item/completed', params: { item, ...scopeOf(at), completedAtMs: 0 } },
  ];
}

/** What Codex sends when the model's stream breaks and it tries again. */
export function retriedError(at: Frame): Frame {
  const message = 'Reconnecting... 1/5';
  const details = 'stream disconnected before completion: stream closed before response.completed';
  if (isEvent(at)) return { type: 'error', message: `${message} (${details})` };
  const codexErrorInfo = { responseStreamDisconnected: { httpStatusCode: null } };
  const error = { message, codexErrorInfo, additionalDetails: details };
  return { method: 'error', params: { error, willRetry: true, ...scopeOf(at) } };
}

/** A whole turn of a thread that the client did not start, such as a sub-agent's. */
export function otherThreadsTurn(): Frame[] {
  const threadId = '00000000-0000-7000-8000-c0de7a9e0001';
  const turnId = '00000000-0000-7000-8000-c0de7a9e0002';
  const text = 'This is the answer of another thread.';
  const item = { type: 'agentMessage', id: ITEM_ID, text, phase: null, memoryCitation: null };
  const [startedAt, atMs] = [1767225600, 1767225600_000];
  const turn = { id: turnId, items: [], itemsView: 'notLoaded', status: 'inProgress', error: null };
  const times = { startedAt, completedAt: null, durationMs: null };
  const ended = {
    items: [item],
    itemsView: 'summary',
    status: 'completed',
    completedAt: startedAt,
    durationMs: 1,
  };
  return [
    { method: 'thread/status/changed', params: { threadId, status: { type: 'active', activeFlags: [] } } },
    { method: 'turn/started', params: { threadId, turn: { ...turn, ...times } } },
    { method: 'item/started', params: { item: { ...item, text: '' }, threadId, turnId, startedAtMs: atMs } },
    { method: 'item/agentMessage/delta', params: { threadId, turnId, itemId: ITEM_ID, delta: text } },
    { method: 'item/completed', params: { item, threadId, turnId, completedAtMs: atMs } },
    { method: 'thread/status/changed', params: { threadId, status: { type: 'idle' } } },
    { method: 'turn/completed', params: { threadId, turn: { ...turn, ...times, ...ended } } },
  ];
}

/** Adds text where no test asserts on it: as reasoning among a finished turn's items, or else as a new field. */
export function withText(frame: Frame, text: string): Frame {
  const turn = valueAt(frame.params, 'turn');
  if (frame.method !== 'turn/completed' || !isObject(turn)) return withUnknownField(frame, text);
  const reasoning = { type: 'reasoning', id: ITEM_ID, summary: [text], content: [] };
  const items = [reasoning, ...arrayAt(turn, 'items')];
  return { ...frame, params: { ...(frame.params as JsonObject), turn: { ...turn, items } } };
}

/** Adds a field to a frame's content. The thread, turn or item in that gets one too, with the value `true`. */
export function withUnknownField(frame: Frame, value: Json): Frame {
  const inside = (object: JsonObject, keys: string[], change: (inner: JsonObject) => JsonObject) => {
    const key = keys.find((name) => isObject(object[name]));
    return key === undefined ? undefined : { ...object, [key]: change(object[key] as JsonObject) };
  };
  const extend = (content: JsonObject) => ({
    ...(inside(content, ['item', 'turn', 'thread'], (inner) => ({ ...inner, [UNKNOWN]: true })) ?? content),
    [UNKNOWN]: value,
  });
  return inside(frame, ['params', 'result', 'error'], extend) ?? extend(frame);
}

/** Enums that releases add to, and that no client needs to understand in order to finish a turn. */
const GROWING_ENUMS = new Set([
  'planType',
  'rateLimitReachedType',
  'codexErrorInfo',
  'inputModalities',
  'activeFlags',
]);

/** Gives each such enum, or list of them, a value that no release has. A frame with none is returned itself. */
export function withUnknownValues(frame: Frame): Frame {
  return withUnknownValuesIn(frame, '') as Frame;
}

function withUnknownValuesIn(value: Json | undefined, key: string): Json | undefined {
  if (GROWING_ENUMS.has(key) && typeof value === 'string') return UNKNOWN;
  if (GROWING_ENUMS.has(key) && Array.isArray(value)) return [...value, UNKNOWN];
  if (typeof value !== 'object' || value === null || isToolData([key])) return value;
  const entries = Object.entries(value).map(
    ([name, item]) => [name, withUnknownValuesIn(item, name)] as const,
  );
  if (entries.every(([name, item]) => item === valueAt(value, name))) return value;
  return Array.isArray(value) ? entries.map(([, item]) => item!) : Object.fromEntries(entries);
}
