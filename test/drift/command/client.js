// A client for the tests of `check -- COMMAND`. It needs nothing but Node.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export async function connect({ codex = 'codex', env } = {}) {
  const server = spawn(codex, ['app-server'], {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const frames = [];
  let lastId = 0;

  async function until(fits) {
    while (!frames.some(fits)) frames.push(JSON.parse((await lines.next()).value));
    return frames.splice(frames.findIndex(fits), 1)[0];
  }

  async function request(method, params = {}) {
    const id = ++lastId;
    server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    const { result, error } = await until((frame) => frame.id === id);
    if (error) throw new Error(error.message);
    return result;
  }

  async function ask(threadId, text) {
    await request('turn/start', { threadId, input: [{ type: 'text', text }] });
    const { params } = await until(({ method }) => method === 'turn/completed');
    return { id: params.turn.id, said: params.turn.items.at(-1)?.text };
  }

  const capabilities = { experimentalApi: true };
  const { userAgent } = await request('initialize', {
    clientInfo: { name: 'test', version: '1' },
    capabilities,
  });
  return {
    version: /\/(\S+)/.exec(userAgent)[1],
    until,
    request,
    ask,
    thread: async () => (await request('thread/start')).thread.id,
    close: () => (server.stdin.end(), once(server, 'exit')),
  };
}
