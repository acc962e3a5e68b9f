import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json, text } from 'node:stream/consumers';
import { messageOf } from '../errors.ts';
import type { Json, JsonObject } from '../wire/json.ts';
import { Accounts, type Account } from './account.ts';
import { completed, created, outputsOf } from './events.ts';
import { listen, type Listener } from './listen.ts';
import type { NumberedStep, ScriptedModel } from './model.ts';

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

const UNAUTHORIZED = {
  error: { message: 'Missing bearer authentication in header', type: 'invalid_request_error' },
};
const EVENTS_PER_WRITE = 256;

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
    if (path === '/v1/responses' && !authorization) return send(response, 401, UNAUTHORIZED);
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
    // A release that stops naming the turn gets the benefit of the doubt.
    served: (turnId) => turns.has(turnId) || turns.has(undefined),
  };
}

async function stream(model: ScriptedModel, steps: NumberedStep[], response: ServerResponse): Promise<void> {
  const first = steps[0]?.step;
  if (first && 'http' in first) {
    const { status, body = { error: { message: `Scripted HTTP ${status}` } }, headers } = first.http;
    return send(response, status, body, headers);
  }

  const id = `resp_${steps[0]?.id ?? 'empty'}`;
  const failure = steps.findIndex(({ step }) => 'fail' in step || 'http' in step);
  const sent = failure < 0 ? steps : steps.slice(0, failure + 1);
  const outputs = [created(id), ...sent.flatMap(({ step, id }) => outputsOf(step, id))];
  if (failure < 0) outputs.push(completed(id));

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const closed = new Promise((resolve) => response.once('close', resolve));
  const batch: string[] = [];
  const flush = () => new Promise((resolve) => response.write(batch.splice(0).join(''), resolve));
  for (const output of outputs) {
    if ('gate' in output) await Promise.all([Promise.race([flush(), closed]), model.opened(output, closed)]);
    else if (batch.push(`data: ${JSON.stringify(output.event)}\n\n`) === EVENTS_PER_WRITE) await flush();
    if (response.destroyed) return;
  }
  response.end(batch.join(''));
}

function send(response: ServerResponse, status: number, body: Json, headers?: Record<string, string>): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
