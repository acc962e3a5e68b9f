import { isFrameEntry, type RecordedProcess } from '../recording/format.ts';
import type { Message, Thread } from './model.ts';
import { Tracker } from './tracker.ts';

/** All that was said in one recorded process. */
export interface Conversation {
  /** In wire order. An answer that the client wrote twice counts once. */
  messages: Message[];
  /** By id, in order of appearance. */
  threads: Map<string, Thread>;
}

export function conversationOf({ entries }: Pick<RecordedProcess, 'entries'>): Conversation {
  const tracker = new Tracker();
  const messages: Message[] = [];
  for (const entry of entries) {
    if (!isFrameEntry(entry)) continue;
    const message = tracker.addEntry(entry);
    if (!message.isRepeat) messages.push(message);
  }
  return { messages, threads: tracker.threads };
}

export function messagesOf(process: Pick<RecordedProcess, 'entries'>): Message[] {
  return conversationOf(process).messages;
}
