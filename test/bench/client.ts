import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { LineSplitter } from '../../harness/wire/lines.ts';

/** The same small client for every server. It parses each frame, as a real one does. */
export function clientOf(send) {
  const waiting = new Map();
  let nextId = 0;
  const expect = (key) => new Promise((resolve) => waiting.set(key, resolve));
  const client = {
    deltas: 0,
    hear(text) {
      const frame = JSON.parse(text);
      if (frame.error) throw new Error(text);
      if (frame.method === 'item/agentMessage/delta') client.deltas++;
      else waiting.get(frame.method ?? frame.id)?.(frame.result);
    },
    request(method, params) {
      const result = expect(++nextId);
      send(JSON.stringify({ id: nextId, method, params }));
      return result;
    },
    greet: () => client.request('initialize', { clientInfo: { name: 'bench', version: '1' } }),
    async turn(text, deltas) {
      await client.greet();
      const { thread } = await client.request('thread/start', {});
      const completed = expect('turn/completed');
      await client.request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] });
      await completed;
      if (client.deltas !== deltas) throw new Error(`${client.deltas} deltas came, not ${deltas}`);
    },
    async calls(count) {
      for (let limit = 1; limit <= count; limit++) await client.request('thread/loaded/list', { limit });
    },
  };
  return client;
}

export function clientOn({ stdin, stdout }) {
  const client = clientOf((text) => stdin.write(`${text}\n`));
  const lines = new LineSplitter((text) => client.hear(text));
  stdout.on('data', (bytes) => lines.write(bytes));
  return client;
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Spawns a server and works with it. The time runs from the spawn, unless `work` returns one of its own. */
export async function converse([program, ...args], work, options = {}) {
  const start = performance.now();
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'], ...options });
  const closed = once(child, 'close');
  const own = await work(clientOn(child));
  const ms = typeof own === 'number' ? own : performance.now() - start;
  const mib = peakMemory(child.pid);
  child.stdin.end();
  await closed;
  return { ms, mib };
}

/** Runs a command to its end. */
export async function command([program, ...args], { expect = 0, stdin = 'ignore', cwd } = {}) {
  const start = performance.now();
  const child = spawn(program, args, { stdio: [stdin, 'ignore', 'ignore'], cwd });
  let mib = 0;
  const watch = setInterval(() => (mib = peakMemory(child.pid) || mib), 100);
  const [code] = await once(child, 'close');
  clearInterval(watch);
  if (code !== expect) throw new Error(`${args.join(' ')} exited with ${code}`);
  return { ms: performance.now() - start, mib };
}

export function peakMemory(pid) {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
  } catch {
    return NaN; // Not Linux, or it has just ended.
  }
}
