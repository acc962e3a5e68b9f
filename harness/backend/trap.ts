import { createServer } from 'node:http';
import { listen, type Listener } from './listen.ts';

export interface Trap extends Listener {
  /** Each `host:port` that something tried to reach. */
  attempts: Set<string>;
}

/** A proxy that refuses every request and remembers its host. A program that ignores proxies gets past it. */
export async function startTrap(): Promise<Trap> {
  const attempts = new Set<string>();
  const server = createServer((request, response) => {
    attempts.add(request.headers.host ?? 'an unnamed host');
    response.writeHead(403).end();
  }).on('connect', (request, socket) => {
    attempts.add(request.url ?? 'an unnamed host');
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  return { ...(await listen(server)), attempts };
}
