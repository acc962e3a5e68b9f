import { kindOf, methodOf, type Frame } from '../wire/frame.ts';
import { stringAt } from '../wire/json.ts';
import { roleOf } from './roles.ts';

/** All that is asked about an item, and a few more. Every other request is the client's. */
const SERVER_REQUESTS =
  /^item\/|Approval$|^(?:mcpServer\/elicitation\/request|account\/chatgptAuthTokens\/refresh|attestation\/generate|currentTime\/read)$/;

/** Who sends a frame with this method. A response has no method, so it could be either side's. */
export function usualSenderOf(frame: Frame): 'client' | 'server' | undefined {
  const method = methodOf(frame);
  if (method === undefined) return undefined;
  if (kindOf(frame) === 'request') return SERVER_REQUESTS.test(method) ? 'server' : 'client';
  return roleOf(method) === 'confirms-handshake' ? 'client' : 'server';
}

/** The members that a frame may have. */
export const FRAME_KEYS = new Set([
  'jsonrpc',
  'id',
  'method',
  'params',
  'result',
  'error',
  'trace',
  'emittedAtMs',
]);

/** The release that announces a new thread. A resumed or listed thread gives the release that made it. */
export function announcedVersionOf({ method, params }: Frame): string | undefined {
  return roleOf(method) === 'thread-started' ? stringAt(params, 'thread', 'cliVersion') : undefined;
}
