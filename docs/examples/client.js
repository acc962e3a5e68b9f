// A small client of `codex app-server` that survives every fault of `codex-tape sweep`.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const SILENCE_MS = 5000;
const SHUTDOWN_MS = 2000;
const OVERLOADED = -32001;

/** Runs one turn and returns what the agent said. `onText` gets the answer so far, as it grows. */
export async function ask(prompt, { codex = 'codex', onText = () => {} } = {}) {
  const server = spawn(codex, ['app-server']);
  const send = (frame) => server.stdin.write(`${JSON.stringify(frame)}\n`);
  const responses = new Map();
  let lastId = 0;
  let threadId;
  let answer = '';

  // Listen for the end of the turn before it starts: its events may overtake the response to turn/start.
  let finish, fail;
  const finished = new Promise((resolve, reject) => ([finish, fail] = [resolve, reject]));

  // Every way of dying ends the turn. `exit` may come before the last output, and `close` waits for
  // any child of the server that holds stderr open. So wait for the exit and for the end of stdout.
  const exited = new Promise((resolve) => server.on('exit', resolve).on('error', resolve));
  const silence = setTimeout(() => fail(new Error('Codex went silent')), SILENCE_MS);
  server.stdout.on('end', () => void exited.then((code) => fail(new Error(`Codex exited with ${code}`))));
  server.on('error', fail);
  server.stdin.on('error', () => {});
  server.stderr.resume();

  // A line ends at LF alone, may span reads, and has no limit. The decoder spans reads too.
  let rest = '';
  server.stdout.setEncoding('utf8').on('data', (text) => {
    silence.refresh();
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) if (line.startsWith('{')) handle(JSON.parse(line));
  });

  // What it does not know passes unnoticed, except that a request needs an answer. Sub-agents have threads
  // of their own. An `error` notification may be followed by a retry, so only turn/completed ends the turn.
  function handle({ id, method, params, ...outcome }) {
    if (!method) responses.get(id)?.(outcome);
    else if (id !== undefined) send({ id, error: { code: -32601, message: `${method} is not supported` } });
    else if (params?.threadId !== threadId) return;
    else if (method === 'item/agentMessage/delta') onText((answer += params.delta));
    else if (method === 'turn/completed') finish(params.turn);
  }

  async function request(method, params, retries = 3) {
    const response = new Promise((resolve) => responses.set(++lastId, resolve));
    send({ id: lastId, method, params });
    const { result, error } = await response;
    if (error?.code === OVERLOADED && retries > 0)
      return sleep(100).then(() => request(method, params, retries - 1));
    if (error) throw new Error(error.message);
    return result;
  }

  async function start() {
    await request('initialize', { clientInfo: { name: 'example', version: '1.0.0' } });
    send({ method: 'initialized' });
    threadId = (await request('thread/start', { cwd: process.cwd() })).thread.id;
    await request('turn/start', { threadId, input: [{ type: 'text', text: prompt }] });
  }

  // Codex exits when its input ends. One that is stuck may ignore that, and SIGTERM too.
  async function stop() {
    server.stdin.end();
    const deadline = setTimeout(() => server.kill('SIGKILL'), SHUTDOWN_MS);
    await exited;
    clearTimeout(deadline);
    server.stderr.destroy();
  }

  try {
    start().catch((error) => fail(error));
    const turn = await finished;
    if (turn.status !== 'completed') throw new Error(turn.error?.message ?? `The turn was ${turn.status}`);
    return answer;
  } finally {
    clearTimeout(silence);
    await stop();
  }
}
