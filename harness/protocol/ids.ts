import type { Frame } from '../wire/frame.ts';
import { arrayAt, isObject, stringAt, type Json } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';

/** Codex names threads, turns and logins with UUIDs, and repeats them inside paths and error texts. */
export const UUID = /[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}/gi;

export const UUID_LENGTH = 36;

/** The source of a pattern for what stands before a port on this machine, plain or in a URL's query. */
export const LOOPBACK_HOST = String.raw`(?:127\.0\.0\.1|localhost|\[::1\])(?::|%3A)`;

/** Whether the UUIDs in a value are the protocol's: an id, or the name of a thread's file. */
export function holdsIds(path: Path, value: string): boolean {
  const key = String(path.at(-1));
  return (
    (key === 'id' || key.endsWith('Id') || (key === 'path' && value.includes('rollout-'))) &&
    !isToolData(path)
  );
}

/** Whether a path leads into a tool's own arguments or result, where a key such as `createdAt` is just data. */
export function isToolData(path: Path): boolean {
  return path.includes('arguments') || path.includes('structuredContent');
}

/** Fields of prompts, answers, patches, commands and output, where Codex only passes on what it was given. */
const CONTENT_KEYS = new Set<string | number>([
  'aggregatedOutput',
  'answers',
  'baseInstructions',
  'changes',
  'command',
  'commandActions',
  'content',
  'contentItems',
  'delta',
  'deltaBase64',
  'developerInstructions',
  'diff',
  'explanation',
  'fileChanges',
  'objective',
  'outputSchema',
  'plan',
  'preview',
  'prompt',
  'query',
  'questions',
  'review',
  'stderr',
  'stdin',
  'stdout',
  'summary',
  'text',
]);

export function isContent(path: Path): boolean {
  return isToolData(path) || path.some((key) => CONTENT_KEYS.has(key));
}

/** The thread that a frame names. A response often names none and belongs to its request's. */
export function threadIdOf(frame: Frame): string | undefined {
  const body = frame.params ?? frame.result;
  return isObject(body) ? idIn(body.threadId ?? body.conversationId, body.thread) : undefined;
}

export function turnIdOf(frame: Frame): string | undefined {
  const body = frame.params ?? frame.result;
  return isObject(body) ? idIn(body.turnId, body.turn) : undefined;
}

export function itemIdOf({ params }: Frame): string | undefined {
  return isObject(params) ? idIn(params.itemId, params.item) : undefined;
}

/** The threads that an item says its own thread has started for sub-agents. */
export function spawnedThreadIdsOf(item: Json | undefined): string[] {
  if (!isObject(item)) return [];
  const ids = item.tool === 'spawnAgent' ? arrayAt(item, 'receiverThreadIds') : [];
  return (item.kind === 'started' ? [item.agentThreadId] : ids).filter((id) => typeof id === 'string');
}

/** The parent that a thread's own description names. Older releases have it only in `source`. */
export function parentThreadIdOf(thread: Json | undefined): string | undefined {
  return (
    stringAt(thread, 'parentThreadId') ??
    stringAt(thread, 'source', 'subAgent', 'thread_spawn', 'parent_thread_id')
  );
}

/** The thread in which a review runs, which is a new one if the review is detached. */
export function reviewThreadIdOf({ result }: Frame): string | undefined {
  return stringAt(result, 'reviewThreadId');
}

/** A frame gives either the id or the whole thing. Every frame passes here several times, so it takes no path. */
function idIn(id: Json | undefined, whole: Json | undefined): string | undefined {
  if (typeof id === 'string') return id;
  return isObject(whole) && typeof whole.id === 'string' ? whole.id : undefined;
}
