import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { messageOf } from '../errors.ts';
import { stringAt, type JsonObject } from '../wire/json.ts';
import { Accounts, type Account } from './account.ts';
import { listen, type Listener } from './listen.ts';
import type { NumberedStep } from './events.ts';
import type { ScriptedModel } from './model.ts';
import { send, stream } from './stream.ts';

/** OpenAI's servers as far as Codex needs them, on loopback. */
export interface Backend extends Listener {
  urls: {
    /** Answers 401 without a login, as OpenAI does. */
    model: string;
    /** Stands in for a client's own provider, which may need no login. */
    openModel: string;
    account: string;
  };
  accounts: Accounts;
  /** Whether a model request came for this turn. */
  served(turnId: string): boolean;
}

/** Codex logs an error when this backend makes it fall back from WebSocket to HTTP. */
export const FALLBACK_LOG = /^.*responses_websocket.* failed to connect to .*\n/gm;

/** Codex tries five more times, which takes six seconds. 0.177.4 lets this header shorten that. */
const RETRY_AT_ONCE = { 'retry-after': '0' };
const UNAUTHORIZED = {
  error: { message: 'Missing bearer authentication in header', type: 'invalid_request_error' },
};

export interface BackendOptions {
  account?: Account;
  /** Sees the steps of each response before they are sent, and returns the steps to send. */
  review?: (steps: NumberedStep[], request: JsonObject) => NumberedStep[];
}

export async function startBackend(
  model: ScriptedModel,
  { account, review = (steps) => steps }: BackendOptions = {},
): Promise<Backend> {
  const accounts = new Accounts(account);
  const turns = new Set<string | undefined>();

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url?.split('?')[0] ?? '';
    const { host = '', authorization } = request.headers;
    if (/\/v1\/images\/(generations|edits)$/.test(path)) {
      const png = model.image(stringAt((await json(request)) as JsonObject, 'prompt'));
      return send(response, 200, { created: 1, data: [{ b64_json: png }] });
    }
    if (!path.endsWith('/v1/responses')) {
      // With no models from us, Codex uses the catalogue that it ships.
      const answer = path.endsWith('/v1/models')
        ? { models: [] }
        : accounts.answer(path, host, authorization ?? (await text(request)));
      return send(response, answer === undefined ? 404 : 200, answer ?? {});
    }
    const turn = /"turn_id":"([^"]+)"/.exec(String(request.headers['x-codex-turn-metadata']))?.[1];
    turns.add(turn);
    const body = (await json(request)) as JsonObject;
    if (path === '/v1/responses' && !authorization) return send(response, 401, UNAUTHORIZED, RETRY_AT_ONCE);
    response.setHeaders(new Map(Object.entries(accounts.limitHeaders(authorization))));
    await stream(model, review(model.respond(body, turn), body), response);
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else send(response, 400, { error: { message: `codex-tape cannot serve this: ${messageOf(error)}` } });
    });
  });
  // On 426 Codex falls back to HTTP at once. Any other status costs six seconds of retries.
  server.on('upgrade', (_request, socket) => {
    socket.on('error', () => {}).end('HTTP/1.1 426 Upgrade Required\r\nContent-Length: 0\r\n\r\n');
  });

  const listener = await listen(server);
  const { origin } = listener;
  return {
    ...listener,
    accounts,
    urls: { model: `${origin}/v1`, openModel: `${origin}/open/v1`, account: `${origin}/backend-api` },
    // If a release stops naming the turn in its requests, every turn counts as served.
    served: (turnId) => turns.has(turnId) || turns.has(undefined),
  };
}
