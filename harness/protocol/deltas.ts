import type { Frame } from '../wire/frame.ts';
import { isObject, stringAt } from '../wire/json.ts';

/** One part of a text that arrives in several notifications. */
export interface Delta {
  /** The item or process that the text belongs to. */
  owner: string;
  /** Which of its owner's texts this is, such as a command's stderr or the second reasoning summary. */
  channel: string;
  field: 'delta' | 'deltaBase64';
  text: string;
}

/** A delta is known by its field, so that the methods of later releases need no entry here. */
export function deltaOf({ method, params }: Frame): Delta | undefined {
  if (typeof method !== 'string' || !isObject(params)) return undefined;
  const field = typeof params.delta === 'string' ? 'delta' : 'deltaBase64';
  const text = params[field];
  if (typeof text !== 'string') return undefined;
  return {
    owner: join(
      params.threadId,
      params.itemId ?? params.processId ?? params.processHandle ?? params.requestId,
    ),
    channel: join(method, params.summaryIndex ?? params.contentIndex ?? params.stream ?? params.role),
    field,
    text,
  };
}

/** Whether a frame is a delta that differs from the one before it in nothing but its text and its time. */
export function continuesStream(before: Frame, { id, method, params }: Frame): boolean {
  if (method !== before.method || id !== undefined || !isObject(params) || !isObject(before.params))
    return false;
  if (typeof params.delta !== 'string' || typeof before.params.delta !== 'string') return false;
  for (const key in params) if (key !== 'delta' && params[key] !== before.params[key]) return false;
  return true;
}

/** The owner whose deltas a frame brings to an end. */
export function completedOwnerOf({ method, params }: Frame): string | undefined {
  return method === 'item/completed'
    ? join(stringAt(params, 'threadId'), stringAt(params, 'item', 'id'))
    : undefined;
}

function join(first: unknown, second: unknown): string {
  return `${typeof first === 'string' ? first : ''} ${typeof second === 'string' || typeof second === 'number' ? second : ''}`;
}
