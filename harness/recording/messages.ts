import { idOf, kindOf, methodOf, type FrameKind, type RequestId } from '../wire/frame.ts';
import { isFrameEntry, type FrameEntry, type RecordedProcess } from './format.ts';

/** A recorded frame, tied to its request or response. */
export interface Message {
  entry: FrameEntry;
  kind: FrameKind;
  /** For a response, the method of its request. Empty where there is none. */
  method: string;
  request?: Message;
  response?: Message;
}

/**
 * The frames of a process in wire order. The two sides count their request ids separately, so a response
 * belongs to the oldest open request of the other side with its id. An answer that was written twice
 * counts once.
 */
export function messagesOf({ entries }: RecordedProcess): Message[] {
  const open = { client: new Map<RequestId, Message[]>(), server: new Map<RequestId, Message[]>() };
  const messages: Message[] = [];
  for (const entry of entries) {
    if (!isFrameEntry(entry)) continue;
    const message: Message = { entry, kind: kindOf(entry.frame), method: methodOf(entry.frame) ?? '' };
    const id = idOf(entry.frame);
    if (id !== undefined && message.kind === 'request') {
      const waiting = open[entry.kind].get(id);
      if (waiting) waiting.push(message);
      else open[entry.kind].set(id, [message]);
    } else if (id !== undefined && message.kind === 'response') {
      const waiting = open[entry.kind === 'client' ? 'server' : 'client'].get(id);
      const request = waiting?.shift();
      if (waiting && !request && entry.kind === 'client') continue;
      if (request) {
        request.response = message;
        message.request = request;
        message.method = request.method;
      }
    }
    messages.push(message);
  }
  return messages;
}

export { versionOf } from './version.ts';
