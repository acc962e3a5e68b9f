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
  'unknown-request': {
    broke: ['else if (id !== undefined)', 'else if (id !== undefined) return;\nelse if (false)'],
  },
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
};

t.test('there is a weakness for every fault', async (t) =>
  t.strictSame(Object.keys(WEAKNESSES), FAULT_NAMES),
);

for (const [fault, { broke, hung, flags = [] }] of Object.entries(WEAKNESSES)) {
  t.test(`catches a client that is weak against ${fault}`, async (t) => {
    const limit = ['--timeout', ['stall', 'overloaded'].includes(fault) ? '3' : '60'];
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
