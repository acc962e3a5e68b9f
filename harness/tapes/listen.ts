import { EventEmitter, once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server as HttpServer } from 'node:http';
import { connect, type AddressInfo, type ListenOptions } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { WebSocketServer } from 'ws';
import { userCodexHome, userCodexHomes } from '../codex/user-home.ts';
import { codeOf, messageOf, TapeError } from '../errors.ts';
import { makeFolder, realPath } from '../files.ts';
import { CONTROL_SOCKET } from '../protocol/command-line.ts';
import type { Connection, Exit, Server } from '../wire/connection.ts';
import { MAX_LINE_BYTES } from '../wire/lines.ts';
import type { Launch } from './launcher/link.ts';
import { streamsOf } from './web-socket.ts';

const UNIX = 'unix://';
const HEALTH_CHECKS = new Set(['/readyz', '/healthz']);
const FORBIDDEN = 403;

/**
 * The address on which to listen for a launch. By default Codex puts a unix socket into its home. In the user's
 * real home that is the socket of their own daemon, so it goes into `folder` instead.
 */
export function privateAddress(url: string, { cwd, env }: Launch, folder: string): string {
  if (!url.startsWith(UNIX)) return url;
  const named = url.slice(UNIX.length);
  const home = resolve(cwd, env.CODEX_HOME || (env.HOME ? join(env.HOME, '.codex') : userCodexHome()));
  const path = named ? resolve(cwd, named) : join(home, CONTROL_SOCKET);
  const isDaemons = userCodexHomes().some((own) => realPath(join(own, CONTROL_SOCKET)) === realPath(path));
  if (!isDaemons) return UNIX + path;
  if (!named) return UNIX + join(folder, 'control.sock');
  throw new TapeError('usage', `${url} is the socket of your own Codex daemon`, {
    hint: 'Have the client listen on another path.',
  });
}

/** Serves each connection to `ws://HOST:PORT` or `unix://PATH`, until the process that listens gets a signal. */
export async function listenUntilSignal(
  url: string,
  serve: Server,
  { errors, events }: Pick<Connection, 'errors' | 'events'>,
): Promise<Exit> {
  const signalled = once(events, 'signal') as Promise<[NodeJS.Signals]>;
  const sessions = new Map<Connection['events'], Promise<unknown>>();

  // A page in a browser always sends an Origin, and must not reach a server that has no authentication.
  const isFromBrowser = ({ headers }: IncomingMessage) => headers.origin !== undefined;
  const server = createServer((request, response) => {
    response
      .writeHead(isFromBrowser(request) ? FORBIDDEN : HEALTH_CHECKS.has(request.url ?? '') ? 200 : 400)
      .end();
  });
  // Codex speaks WebSocket on both kinds of socket.
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_LINE_BYTES,
    verifyClient: ({ req }, accept) => accept(!isFromBrowser(req), FORBIDDEN),
  });
  server.on('upgrade', (request, stream, head) => {
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const own: Connection['events'] = new EventEmitter();
      const session = serve({ ...streamsOf(socket, stream), errors, events: own, transport: 'socket' }).then(
        (exit) => {
          if ('exit' in exit && exit.exit === 0) socket.close();
          else stream.end();
          sessions.delete(own);
        },
      );
      sessions.set(own, session);
    });
  });

  errors.write(bannerFor(await bind(server, url)));
  const [signal] = await signalled;
  server.close();
  for (const own of sessions.keys())
    for (const name of [signal, 'SIGKILL'] as const) own.emit('signal', name);
  await Promise.all(sessions.values());
  for (const socket of sockets.clients) socket.terminate();
  return signal === 'SIGTERM' ? { exit: 0 } : { signal };
}

/** Clients that ask for port 0 read the real one from these lines of Codex's. */
function bannerFor(url: string): string {
  const http = url.replace(/^ws/, 'http');
  const checks = url.startsWith('ws') ? `  readyz: ${http}/readyz\n  healthz: ${http}/healthz\n` : '';
  return `codex app-server (WebSockets)\n  listening on: ${url}\n${checks}`;
}

/** Gives the address with its port filled in. */
async function bind(server: HttpServer, url: string): Promise<string> {
  const address = parseAddress(url);
  const { path } = address;
  try {
    if (path) makeFolder(dirname(path), 0o700);
    if (path && (await isStale(path))) rmSync(path);
    await once(server.listen(address), 'listening');
    if (path) chmodSync(path, 0o600);
  } catch (error) {
    throw new TapeError('io', `cannot listen on ${url}: ${messageOf(error)}`, {
      hint: path
        ? 'Pick another path, or stop the server that uses this one.'
        : 'Pick another port, or 0 for a free one.',
    });
  }
  if (path) return UNIX + path;
  const { family, address: host, port } = server.address() as AddressInfo;
  return `ws://${family === 'IPv6' ? `[${host}]` : host}:${port}`;
}

/** Whether the path is a socket that a server has left behind. Codex replaces such a one too. */
async function isStale(path: string): Promise<boolean> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSocket()) return false;
  const socket = connect(path);
  return once(socket, 'connect').then(
    () => !socket.destroy(),
    (error: unknown) => codeOf(error) === 'ECONNREFUSED',
  );
}

function parseAddress(url: string): ListenOptions {
  if (url.startsWith(UNIX))
    return { path: resolve(url.slice(UNIX.length) || join(userCodexHome(), CONTROL_SOCKET)) };
  const [, ipv6, host, port] = /^ws:\/\/(?:\[([\da-f:]+)\]|([\w.-]*)):(\d+)\/?$/i.exec(url) ?? [];
  if (port !== undefined) return { host: ipv6 ?? (host || '127.0.0.1'), port: Number(port) };
  throw new TapeError('usage', `cannot listen on ${url}`, {
    hint: 'Give stdio://, ws://HOST:PORT or unix://PATH.',
  });
}
