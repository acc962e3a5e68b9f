import type { Place } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import { messagesOf } from '../conversation/conversation.ts';
import type { Message } from '../conversation/model.ts';
import { valueAt } from '../wire/json.ts';
import { frameKey, type ApiName } from './protocol.ts';

/** A recorded frame, with what is needed to find its schema. */
export interface Sighting {
  message: Message;
  /** Its `frameKey`. */
  key: string;
  api: ApiName;
  place: Required<Omit<Place, 'path'>>;
}

export function* sightingsIn(recordings: Recording[]): Generator<Sighting> {
  for (const { path, processes } of recordings) {
    for (const process of processes) {
      const messages = messagesOf(process);
      const api = apiOf(messages);
      for (const message of messages) {
        const { entry, kind, method } = message;
        if (method === '') continue;
        const key = frameKey({ sender: entry.kind, kind, method });
        yield { message, key, api, place: { recording: path, line: entry.line, method } };
      }
    }
  }
}

/** A recording that starts after the handshake may hold anything. */
function apiOf(messages: Message[]): ApiName {
  const handshakes = messages.filter(({ kind, role }) => kind === 'request' && role === 'handshake');
  const optsIn = ({ entry }: Message) =>
    valueAt(entry.frame, 'params', 'capabilities', 'experimentalApi') === true;
  return handshakes.length === 0 || handshakes.some(optsIn) ? 'experimental' : 'stable';
}
