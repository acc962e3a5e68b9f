import type { Backend } from '../backend/server.ts';
import { conversationOf } from '../conversation/conversation.ts';
import type { RecordedProcess } from '../recording/format.ts';
import { stringAt } from '../wire/json.ts';

/** The prompts of turns that ran to their end without our backend: their model traffic went elsewhere. */
export function unservedTurns(process: RecordedProcess, backend: Backend): string[] {
  return [...conversationOf(process).threads.values()]
    .flatMap(({ turns }) => [...turns.values()])
    .filter(({ request, completed }) => request?.role === 'sends-prompt' && completed)
    .filter(({ id, status }) => status !== 'interrupted' && !backend.served(id))
    .map(({ request }) => stringAt(request?.entry.frame, 'params', 'input', 0, 'text') ?? '(no text)');
}
