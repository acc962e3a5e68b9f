import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { listen, type Listener } from '../../backend/listen.ts';
import { createGuard, MCP_PATH } from './auth.ts';
import type { McpCaller } from './fixture.ts';
import { PROCESS_HEADER } from './relay.ts';
import { createSession, type Host } from './session.ts';

/** Serves a fixture on loopback: as streamable HTTP, and to the relays that stand for it on stdio. */
export async function serveFixture(host: Host): Promise<Listener> {
  const { fixture, pass, onError } = host;
  const admits = createGuard(fixture.auth);
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();

  async function overHttp(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (!(await admits(request, response))) return;
    // Codex looks for OAuth metadata on every server that it has no token for.
    if (request.url?.split('?')[0] !== MCP_PATH) return response.writeHead(404).end();
    if (fixture.fail === 'start') return response.writeHead(500).end('The fixture is down.');
    await pass(fixture.gate);
    const transport = sessions.get(request.headers['mcp-session-id']) ?? (await openHttpSession());
    return transport.handleRequest(request, response);
  }

  async function openHttpSession(): Promise<StreamableHTTPServerTransport> {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id): void => void sessions.set(id, transport),
    });
    await createSession(host, { env: {} }).connect(transport);
    return transport;
  }

  async function overStdio(request: IncomingMessage, socket: Duplex): Promise<unknown> {
    socket.on('error', () => {}).on('end', () => socket.end());
    socket.write('HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: stdio\r\n\r\n');
    // Leaving before Codex has spoken would race its first write, and the error would vary.
    if (fixture.fail === 'start') return socket.once('data', () => socket.end());
    const caller = JSON.parse(decodeURIComponent(String(request.headers[PROCESS_HEADER]))) as McpCaller;
    await pass(fixture.gate);
    return createSession(host, caller).connect(new StdioServerTransport(socket, socket));
  }

  const relays = new Set<Duplex>();
  const server = createServer({ maxHeaderSize: 2 ** 20 }, (request, response) => {
    overHttp(request, response).catch((error: unknown) => {
      if (!request.socket.destroyed) onError('its HTTP server', error);
      response.destroy();
    });
  }).on('upgrade', (request, socket) => {
    relays.add(socket);
    overStdio(request, socket).catch((error: unknown) => {
      if (!socket.destroyed) onError('its stdio server', error);
      socket.destroy();
    });
  });
  const listener = await listen(server);
  return {
    origin: listener.origin,
    close() {
      listener.close();
      for (const socket of relays) socket.destroy();
    },
  };
}
