// node child.js WORK [ARGUMENT…]: does one piece of work as a client in a new process, and prints its figures.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { clientOf, clientOn, converse, peakMemory, timed } from './client.ts';

const require = createRequire(import.meta.url);
const node = process.execPath;

const CONVERSATIONS = {
  greet: (client) => client.greet(),
  short: (client) => client.turn('short', 3),
  long: (client) => client.turn('long', 20_000),
  calls: (client) => client.greet().then(() => timed(() => client.calls(2000))),
};

/** The mean time of `count` pieces of work. */
async function each(count, work) {
  const ms = await timed(async () => {
    for (let number = 1; number <= count; number++) await work(number);
  });
  return { ms: ms / count };
}

const numbered = (number) => (client) => client.turn(`short ${number}`, 3);

const WORK = {
  stdio: (conversation, ...server) => converse(server, CONVERSATIONS[conversation]),

  /** The median of five launches by one client, as in a suite. `node` stands for `node PATH`. */
  async five(conversation, ...server) {
    const command = server[0] === 'node' ? [node, process.env.CODEX_TAPE_BIN, 'app-server'] : server;
    const times = [];
    while (times.length < 5) times.push((await converse(command, CONVERSATIONS[conversation])).ms);
    return { ms: times.sort((a, b) => a - b)[2] };
  },

  async socket(conversation) {
    const { WebSocket } = require('ws');
    let server;
    const ms = await timed(async () => {
      server = spawn('codex', ['app-server', '--listen', 'ws://127.0.0.1:0']);
      let said = '';
      while (!/ws:\/\/\S+\s/.test(said)) said += await once(server.stderr, 'data');
      const socket = new WebSocket(/ws:\/\/\S+/.exec(said)[0]);
      const client = clientOf((text) => socket.send(text));
      socket.on('message', (text) => client.hear(text.toString()));
      await once(socket, 'open');
      await CONVERSATIONS[conversation](client);
    });
    server.kill();
    return { ms };
  },

  launches: (count) => each(count, (number) => converse(['codex', 'app-server'], numbered(number))),

  /** A suite in which each test opens a tape of its own, launches it or connects to it, has a turn and verifies. */
  tests(count, folder, how) {
    const { openTape } = require('codex-tape');
    return each(count, async (number) => {
      const tape = await openTape(join(folder, `${number}.jsonl`), { record: 'none' });
      if (how === 'connect') await numbered(number)(clientOn(tape.connect()));
      else await converse([tape.path, 'app-server'], numbered(number));
      await tape.verify();
    });
  },
};

const [work, ...args] = process.argv.slice(2);
const figures = await WORK[work](...args);
// Under `run`, the parent is the tape server.
if (process.env.CODEX_TAPE_BIN) figures.mib = peakMemory(process.ppid);
console.log(JSON.stringify(figures));
