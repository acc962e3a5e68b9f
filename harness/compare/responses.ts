import type { Message, Thread } from '../conversation/model.ts';
import { startsTurn } from '../protocol/roles.ts';
import { errorOf, idOf } from '../wire/frame.ts';
import type { Classification } from './unmatched.ts';

/** Whether one request succeeds and the other does not. Otherwise their responses can be compared field by field. */
export function compareOutcomes(
  { method, response: before }: Message,
  { response: after }: Message,
): Classification | undefined {
  if (!before)
    return after && { rule: 'request-accepted', message: `${method} got no response, and now gets one` };
  if (!after) return { rule: 'response-missing', message: `${method} gets no response` };
  const [oldError, newError] = [refusalOf(before), refusalOf(after)];
  if (oldError === undefined && newError !== undefined) {
    return { rule: 'request-refused', message: `${method} is now refused: ${newError}` };
  }
  if (oldError === undefined || newError !== undefined) return undefined;
  return { rule: 'request-accepted', message: `${method} is now accepted; it was refused with: ${oldError}` };
}

/** An error's message, without the list of every method that follows the refusal of an unknown one. */
function refusalOf({ entry }: Message): string | undefined {
  return errorOf(entry.frame)
    ?.replace(/, expected one of .*/s, '')
    .slice(0, 200);
}

/** The requests that started a turn or steered one, and were answered only after that turn had ended. */
export function answeredLate(messages: Message[]): Set<Message> {
  const late = new Set<Message>();
  /** For each thread, its open requests and whether their turn has started. */
  const open = new Map<Thread, Map<Message, boolean>>();
  for (const message of messages) {
    const { kind, role, thread, request } = message;
    if (!thread || role === undefined) continue;
    const own = open.get(thread) ?? new Map<Message, boolean>();
    open.set(thread, own);
    if (request) own.delete(request);
    else if (kind === 'request' && (startsTurn(role) || role === 'steers-turn'))
      own.set(message, role === 'steers-turn');
    else if (role === 'turn-started') for (const waiting of own.keys()) own.set(waiting, true);
    else if (role === 'turn-completed')
      for (const [waiting, hasStarted] of own) if (hasStarted) late.add(waiting);
  }
  return late;
}

/** The server's responses that no request was waiting for, each with the method of the last request with its id. */
export function strayResponses(messages: Message[]): { response: Message; method: string | undefined }[] {
  const methods = new Map<unknown, string>();
  const strays = [];
  for (const message of messages) {
    const { entry, kind, method, request } = message;
    if (entry.kind === 'client' && kind === 'request') methods.set(idOf(entry.frame), method);
    else if (entry.kind === 'server' && kind === 'response' && !request) {
      strays.push({ response: message, method: methods.get(idOf(entry.frame)) });
    }
  }
  return strays;
}
