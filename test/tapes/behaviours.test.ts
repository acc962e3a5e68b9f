// One suite for real Codex and for both forms of the launcher. docs/matching.md explains each difference.
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { openTape } from '../../harness/index.ts';
import { openStage } from '../../harness/record/stage.ts';
import { PassThrough, Writable } from 'node:stream';
import { folder, jsonl, NEW } from '../support/cli.ts';
import { clientOn, HELLO, lines } from '../support/replay.ts';

const LIST = { id: 1, method: 'thread/loaded/list', params: {} };
const RECORDED = [...lines.handshake(), ...lines.call(LIST.id, LIST.method, LIST.params, { data: [] })];

const served = async (client) => 'result' in (await client.call(LIST));

/** Each gives what it saw, and the exit that follows is added to that. */
const BEHAVIOURS = {
  'a request before initialize': {
    act: async (client) => [(await client.call(LIST)).error, 'result' in (await client.call(HELLO))],
    both: [{ code: -32600, message: 'Not initialized' }, true],
    isMismatch: true,
  },
  'a second initialize': {
    act: async (client) => (await client.call(HELLO)) && (await client.call(HELLO)).error,
    both: { code: -32600, message: 'Already initialized' },
    isMismatch: true,
  },
  'an unknown method': {
    act: async (client) => {
      await client.call(HELLO);
      return [(await client.call({ id: 5, method: 'no/such', params: {} })).error.code, await served(client)];
    },
    both: [-32600, true],
    isMismatch: true,
  },
  'a line that is not JSON': {
    act: async (client, server) => {
      await client.call(HELLO);
      server.stdin.write('not json\n');
      return [await served(client), client.heard.filter(({ error }) => error).length];
    },
    both: [true, 0],
    isMismatch: true,
  },
  'a blank line, CRLF, a string id and no initialized': {
    act: async (client, server) => {
      server.stdin.write(`\n${JSON.stringify({ ...HELLO, id: 'a', jsonrpc: '2.0' })}\r\n`);
      await client.until((heard) => heard.length > 0);
      return [Object.keys(client.heard[0]), client.heard[0].id, await served(client)];
    },
    both: [['id', 'result'], 'a', true],
  },
  'the end of input': { act: async (client) => 'result' in (await client.call(HELLO)), both: true },
  SIGTERM: { act: async (client) => 'result' in (await client.call(HELLO)), both: true, signal: 'SIGTERM' },
  SIGINT: {
    act: async (client) => 'result' in (await client.call(HELLO)),
    both: true,
    signal: 'SIGINT',
    exit: { signal: 'SIGINT' },
  },
};

const stage = await openStage({ release: await resolveRelease(NEW) });
const codexHome = await stage.createHome();
t.teardown(() => stage.close());

const SERVERS = {
  async 'real Codex'() {
    const codex = stage.spawn({ args: ['app-server'], codexHome });
    const stdout = new PassThrough();
    const stdin = new Writable({
      write: (bytes, _, done) => done(codex.write(bytes)),
      final: (done) => done(codex.end()),
    });
    codex.on('stdout', (bytes) => stdout.write(bytes));
    return {
      stdin,
      stdout,
      kill: (signal) => codex.kill(signal),
      exited: codex.exited.finally(() => stdout.end()),
    };
  },
  'the stand-in': (t) => standIn(t, []),
  'the stand-in under Node': (t) => standIn(t, [process.execPath]),
};

async function standIn(t, runner) {
  const tape = await openTape(join(folder(t, { 'a.jsonl': jsonl(RECORDED) }), 'a.jsonl'));
  t.teardown(() => tape.close());
  const [program, ...args] = [...runner, tape.path, 'app-server'];
  const child = execa(program, args, { reject: false });
  const exited = child.then(({ exitCode, signal }) => (signal ? { signal } : { exit: exitCode }));
  return { stdin: child.stdin, stdout: child.stdout, kill: (signal) => child.kill(signal), exited };
}

for (const [name, { act, both, isMismatch, signal, exit = { exit: 0 } }] of Object.entries(BEHAVIOURS)) {
  for (const [who, start] of Object.entries(SERVERS)) {
    t.test(`${who}: ${name}`, async (t) => {
      const server = await start(t);
      t.strictSame(await act(clientOn(server), server), both);
      if (signal) server.kill(signal);
      else server.stdin.end();
      t.strictSame(await server.exited, isMismatch && who !== 'real Codex' ? { exit: 1 } : exit);
    });
  }
}
