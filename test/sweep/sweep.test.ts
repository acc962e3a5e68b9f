import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { packagePath } from '../../harness/files.ts';
import { FAULT_NAMES } from '../../harness/edits/faults/catalog.ts';
import { folder, jsonl, tape } from '../support/cli.ts';
import { lines } from '../support/replay.ts';

t.jobs = 4;

const example = (name) => readFileSync(packagePath('docs/examples', name), 'utf8');

/** Sweeps the example client, with one piece of it replaced. */
function sweep(t, flags, [piece, replacement] = ['', ''], files = {}) {
  const client = example('client.js');
  t.ok(client.includes(piece));
  const cwd = folder(t, {
    'package.json': '{"type":"module"}',
    'chat.jsonl': example('chat.jsonl'),
    'chat.js': example('chat.js'),
    'client.js': client.replace(piece, () => replacement),
    ...files,
  });
  return tape(['sweep', 'chat.jsonl', ...flags, '--', process.execPath, 'chat.js'], { cwd });
}

const rowsOf = (stdout) =>
  Object.fromEntries(
    stdout
      .split('\n\n')[0]
      .split('\n')
      .map((row) => row.split(/ {2,}/).slice(0, 2)),
  );

t.test('the example client gets through every fault', async (t) => {
  const { exitCode, stdout } = await sweep(t, []);
  const fatal = ['crash', 'crash-mid-line', 'stall', 'no-start'];
  t.strictSame(
    rowsOf(stdout),
    Object.fromEntries(
      FAULT_NAMES.map((name) => [name, fatal.includes(name) ? 'failed cleanly' : 'survived']),
    ),
  );
  t.equal(exitCode, 0);
});

const READ = "server.stdout.setEncoding('utf8').on('data', (text) => {";
const HANDLE = 'if (!method) responses';
const ON_EXIT = 'fail(new Error(`Codex exited with ${code}`))';
const STOP = `server.stdin.end();
    const deadline = setTimeout(() => server.kill('SIGKILL'), SHUTDOWN_MS);`;
const closing = (condition) => [ON_EXIT, `${condition} ? clearTimeout(silence) : fail(new Error())`];
const refusing = (condition) => [HANDLE, `if (${condition}) throw new Error('refused');\n${HANDLE}`];

/** For each fault, a weakness that only shows under it. */
const WEAKNESSES = {
  'split-writes': { broke: ['rest = lines.pop();', ''] },
  // It listens only once it has awaited the response, so its clean run needs the recorded pauses.
  'joined-writes': {
    broke: [
      HANDLE,
      `if (outcome.result?.turn) queueMicrotask(() => (handle.listening = true));\nif (method && !handle.listening) return;\n${HANDLE}`,
    ],
    flags: ['--pace', '2'],
  },
  'line-separator': { broke: ["text.split('\\n')", 'text.split(/[\\n\\u2028\\u2029]/)'] },
  'huge-line': {
    broke: [
      'rest = lines.pop();',
      "rest = lines.pop();\nif (rest.length > 65536) throw new Error('too long');",
    ],
  },
  'stderr-flood': { broke: ['server.stderr.resume();', ''] },
  banner: { broke: ["if (line.startsWith('{')) ", ''] },
  'bad-bytes': {
    broke: [
      READ,
      "const decoder = new TextDecoder('utf-8', { fatal: true });\nserver.stdout.on('data', (bytes) => {\nconst text = decoder.decode(bytes, { stream: true });",
    ],
  },
  'unknown-field': { broke: refusing('params?.delta && Object.keys(params).length > 4') },
  'unknown-notification': {
    broke: refusing('method && !/^(thread|turn|item|account|remoteControl)\\//.test(method)'),
  },
  'unknown-variant': { broke: refusing('params?.item && !/Message$/.test(params.item.type)') },
  'unknown-enum': { broke: refusing("params?.planType && params.planType !== 'plus'") },
  'unknown-request': {
    broke: ['else if (id !== undefined)', 'else if (id !== undefined) return;\nelse if (false)'],
  },
  'will-retry': { broke: refusing("method === 'error'") },
  'other-thread': { broke: ['params?.threadId !== threadId', 'false'] },
  'stray-response': { broke: ['responses.get(id)?.(', 'responses.get(id)('] },
  'early-notification': {
    broke: [HANDLE, `handle.turn ??= outcome.result?.turn;\nif (method && !handle.turn) return;\n${HANDLE}`],
  },
  'exit-after-last-frame': {
    broke: [
      'return answer;',
      "await sleep(1500);\nif (server.exitCode !== null) throw new Error('gone');\nreturn answer;",
    ],
  },
  crash: { hung: closing('lastId === 3') },
  'crash-mid-line': { hung: closing("rest !== ''") },
  stall: { hung: ["fail(new Error('Codex went silent'))", '{}'] },
  overloaded: {
    hung: [HANDLE, `if (outcome.error && !outcome.error.data) return clearTimeout(silence);\n${HANDLE}`],
  },
  'no-start': { hung: closing('lastId === 1') },
  'ignores-eof': { hung: ["server.kill('SIGKILL')", '{}'] },
  'ignores-sigterm': { hung: [STOP, 'server.kill();\n    const deadline = 0;'] },
  'stderr-kept-open': { hung: ["server.on('exit', resolve)", "server.on('close', resolve)"] },
};

t.test('there is a weakness for every fault', async (t) =>
  t.strictSame(Object.keys(WEAKNESSES), FAULT_NAMES),
);

for (const [fault, { broke, hung, flags = [] }] of Object.entries(WEAKNESSES)) {
  t.test(`catches a client that is weak against ${fault}`, async (t) => {
    const limit = ['--timeout', /^(?:stall|overloaded|ignores-|stderr-kept)/.test(fault) ? '3' : '60'];
    const { exitCode, stdout } = await sweep(t, ['--fault', fault, ...limit, ...flags], broke ?? hung);
    t.strictSame(rowsOf(stdout), { [fault]: broke ? 'broke' : 'hung' });
    t.match(
      stdout,
      new RegExp(`Usual cause: .+\nReproduce: codex-tape run chat.jsonl --fault ${fault} .*chat.js`),
    );
    t.equal(exitCode, 1);
  });
}

t.test('points out a fatal fault that is reported as success, without failing', async (t) => {
  const files = {
    'chat.js': "await (await import('./client.js')).ask('Greet me in French').catch(() => {});",
  };
  const { exitCode, stdout } = await sweep(t, ['--fault', 'crash', '--format', 'json'], undefined, files);
  t.match(JSON.parse(stdout).findings, [{ rule: 'false-success' }]);
  t.equal(exitCode, 0);
});

t.test('huge-line takes a size, for a client with a higher limit', async (t) => {
  const limited = [
    'rest = lines.pop();',
    "rest = lines.pop();\nif (rest.length > 2 ** 21) throw new Error('too long');",
  ];
  const { stdout } = await sweep(t, ['--fault', 'huge-line=1', 'huge-line=3'], limited);
  t.strictSame(rowsOf(stdout), { 'huge-line=1': 'survived', 'huge-line=3': 'broke' });
});

t.test('lays each fault over the edits, and says so in the line that reproduces it', async (t) => {
  const files = {
    'e.json': JSON.stringify([{ at: 'item/agentMessage/delta', merge: { delta: 'x' } }]),
    'chat.js':
      "if ((await (await import('./client.js')).ask('Greet me in French')) !== 'xx') process.exit(1);",
  };
  const flags = ['--fault', 'banner', 'will-retry', '--edits', 'e.json'];
  const { stdout } = await sweep(t, flags, WEAKNESSES.banner.broke, files);
  t.strictSame(rowsOf(stdout), { banner: 'broke', 'will-retry': 'survived' });
  t.match(stdout, 'run chat.jsonl --fault banner --edits e.json --');
});

t.test('sweeps a folder, in which a fault need not have a place in every tape', async (t) => {
  const cwd = folder(t, {
    'package.json': '{"type":"module"}',
    'tapes/hello.jsonl': jsonl(lines.handshake()),
    'tapes/chat.jsonl': example('chat.jsonl'),
    hello: jsonl([lines.handshake()[0]._sent]),
    'chat.js': example('chat.js'),
    'client.js': example('client.js').replace(...(WEAKNESSES['will-retry'].broke as [string, string])),
  });
  const suite = 'CODEX_TAPE_NAME=hello codex app-server < hello && CODEX_TAPE_NAME=chat "$0" chat.js';
  const faults = ['will-retry', 'other-thread', 'crash', 'crash@thread/closed'];
  const { exitCode, stdout } = await tape(
    ['sweep', 'tapes/', '--fault', ...faults, '--', 'sh', '-c', suite, process.execPath],
    { cwd },
  );
  t.strictSame(Object.values(rowsOf(stdout)), ['broke', 'survived', 'failed cleanly', 'does not apply']);
  t.match(stdout, /tapes\/chat\.jsonl:\d+[^]*codex-tape run tapes\/ --fault will-retry/);
  t.equal(exitCode, 1);
});

t.test('sweeps a recording of `codex exec` with the faults that apply to it', async (t) => {
  const client = `
    const { stdout, status } = require('node:child_process').spawnSync('codex', ['exec', '--json', 'hi'], { encoding: 'utf8' });
    const events = stdout.split('\\n').filter(Boolean).map(JSON.parse);
    process.exit(status !== 0 || events.some(({ type }) => type === 'error') ? 1 : 0);`;
  const cwd = folder(t, {
    'client.cjs': client,
    'exec.jsonl': jsonl([
      { _meta: { cmd: ['codex', 'exec', '--json', 'hi'], format: 1 } },
      { type: 'turn.started', _t: 0 },
      { type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text: 'Hi' }, _t: 0 },
      { type: 'turn.completed', usage: {}, _t: 0 },
    ]),
  });
  const expected = {
    'split-writes': 'survived',
    'unknown-variant': 'survived',
    banner: 'broke',
    'will-retry': 'broke',
    crash: 'failed cleanly',
    'no-start': 'failed cleanly',
    'unknown-request': 'does not apply',
    'ignores-eof': 'does not apply',
  };
  const args = ['exec.jsonl', '--fault', ...Object.keys(expected), '--', process.execPath, 'client.cjs'];
  const { stdout } = await tape(['sweep', ...args], { cwd });
  t.strictSame(rowsOf(stdout), expected);
  t.match(
    stdout,
    'unknown-request does not apply: no line of the recording is a frame of `codex app-server`',
  );
});

t.test('the config accepts a known weakness, with its reason', async (t) => {
  const files = {
    'codex-tape.toml': '[[accept]]\nrule = "broke"\nfault = "banner"\nreason = "We start Codex directly."\n',
  };
  t.match(await sweep(t, ['--fault', 'banner'], WEAKNESSES.banner.broke, files), {
    exitCode: 0,
    stdout: 'broke  (accepted: We start Codex directly.)',
  });
  t.equal((await sweep(t, ['--fault', 'bad-bytes'], WEAKNESSES.banner.broke, files)).exitCode, 1);
});

t.test('JUnit has one case for a fault that broke the client, with its last words', async (t) => {
  const files = {
    'chat.js': `await (await import('./client.js')).ask('Greet me in French').catch(() => {
      console.log('noise\\n'.repeat(20) + 'last words');
      process.exit(1);
    });`,
  };
  const weakness = [
    "if (line.startsWith('{')) ",
    "if (!line.startsWith('{')) fail(new Error('banner')); else ",
  ];
  const { stdout } = await sweep(t, ['--fault', 'banner', '--format', 'junit'], weakness, files);
  t.equal(stdout.match(/<testcase /g).length, 1);
  t.match(stdout, '| last words');
});

t.test('exits 2 if the command fails clean, or if no fault applies', async (t) => {
  t.match(await sweep(t, [], ["name: 'example'", "name: 'other'"]), {
    exitCode: 2,
    stderr: /fails with no fault[^]*clientInfo\.name/,
  });
  const cwd = folder(t, { 'a.jsonl': jsonl(lines.handshake()), hello: jsonl([lines.handshake()[0]._sent]) });
  const { exitCode, stdout } = await tape(
    ['sweep', 'a.jsonl', '--fault', 'stall', '--', 'sh', '-c', 'codex app-server < hello'],
    { cwd },
  );
  t.match({ exitCode, stdout }, { exitCode: 2, stdout: /stall {2}does not apply[^]*no turn/ });
});

t.test(
  'leaves no process behind, not even one in a session of its own',
  { skip: process.platform !== 'linux' && 'needs /proc' },
  async (t) => {
    const log = join(folder(t), 'pids');
    const daemon = `
    const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
    child.unref();
    (await import('node:fs')).appendFileSync(${JSON.stringify(log)}, child.pid + ' ');
    const SILENCE_MS`;
    await sweep(t, ['--fault', 'crash'], ['const SILENCE_MS', daemon]);
    const pids = readFileSync(log, 'utf8').trim().split(' ');
    t.equal(pids.length, 2);
    for (const pid of pids) t.throws(() => /sleep/.exec(readFileSync(`/proc/${pid}/cmdline`, 'utf8'))[0]);
  },
);
