import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { listen } from '../../backend/listen.ts';
import { send } from '../../backend/stream.ts';
import { tokenEnvironment, type Environment } from '../../codex/launch.ts';
import { userCodexHome } from '../../codex/user-home.ts';
import { messageOf, TapeError } from '../../errors.ts';
import { readText } from '../../files.ts';
import { parseFrame } from '../../wire/frame.ts';
import { isObject, stringAt, type Json, type JsonObject } from '../../wire/json.ts';
import { networkEnvironment, refreshLogin, type Refresher } from './refresh.ts';

/**
 * The user's login under `--live`. A recorded Codex gets a copy of it, with a ticket in the place of the refresh
 * token, and a token endpoint of ours. So whatever it does to its login, it does to the copy alone.
 */
export interface LiveLogin {
  /** An `auth.json` for one home. */
  copy(): JsonObject;
  /** What a recorded Codex needs in order to reach the outside, and our token endpoint. */
  env: Environment;
  /** Waits for a refresh that is under way, since the old token dies with it. */
  close(): Promise<void>;
}

const LOG_IN = `Log in with: codex -c 'cli_auth_credentials_store="file"' login`;
/** A refresh token works only once, so the stages of a process take turns. */
const inTurn = pLimit(1);

export async function openLiveLogin(refresher: Refresher): Promise<LiveLogin> {
  const file = join(userCodexHome(), 'auth.json');
  readLogin(file);
  /** Each ticket, with the access token that was given out with it. */
  const tickets = new Map<string, Json | undefined>();

  function copy(): JsonObject {
    const login = readLogin(file);
    if (!isObject(login.tokens)) return login;
    const ticket = `codex-tape-ticket-${randomUUID()}`;
    tickets.set(ticket, login.tokens.access_token);
    return { ...login, tokens: { ...login.tokens, refresh_token: ticket } };
  }

  async function answer(request: IncomingMessage): Promise<[status: number, body: Json]> {
    if (request.url === '/oauth/revoke') return [200, {}];
    const ticket = /codex-tape-ticket-[\w-]+/.exec(await text(request))?.[0] ?? '';
    if (request.url !== '/oauth/token' || !tickets.has(ticket)) return [404, {}];
    return inTurn(async () => {
      const before = readLogin(file);
      // The user's own Codex, or another recording, may have refreshed the login meanwhile.
      if (stringAt(before, 'tokens', 'access_token') === tickets.get(ticket)) {
        await refreshLogin(file, listener.origin, refresher);
        if (JSON.stringify(readLogin(file)) === JSON.stringify(before)) throw new Error(LOG_IN);
      }
      return [200, copy().tokens ?? {}];
    });
  }

  const listener = await listen(
    createServer((request, response) => {
      answer(request).then(
        ([status, body]) => send(response, status, body),
        (error) =>
          send(response, 502, { error: { message: `your login was not refreshed. ${messageOf(error)}` } }),
      );
    }),
  );
  return {
    copy,
    env: { ...networkEnvironment(), ...tokenEnvironment(listener.origin) },
    close: () => inTurn(() => listener.close()),
  };
}

function readLogin(file: string): JsonObject {
  const login = existsSync(file) ? parseFrame(readText(file).trim()) : undefined;
  if (login) return login;
  const problem = existsSync(file) ? 'holds no login' : 'is missing';
  throw new TapeError('usage', `--live needs this file, and it ${problem}`, { file, hint: LOG_IN });
}
