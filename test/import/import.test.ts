import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { readCaptures } from '../../harness/import/capture.ts';
import { isFrameEntry } from '../../harness/recording/format.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { folder, golden, jsonl, NEW, tape } from '../support/cli.ts';
import { allGoldens, lines, playerOf, recordingOf, sentIn } from '../support/replay.ts';

const framesOf = ({ entries }) => entries.filter(isFrameEntry).map(({ kind, frame }) => ({ kind, frame }));
const APPROVALS = framesOf(readRecording(golden(NEW, '02-approvals-and-tools')).processes[0]);
const only = (side, frames = APPROVALS) =>
  frames.filter(({ kind }) => kind === side).map(({ frame }) => frame);

const root = folder(t);
let written = 0;
function read(...contents) {
  const files = contents.map((content) => {
    const file = join(root, `${written++}.ndjson`);
    writeFileSync(file, content);
    return file;
  });
  return readCaptures(files);
}

const wrapped = (wrap) => APPROVALS.map(({ kind, frame }, index) => wrap(frame, kind === 'client', index));
const withDir = wrapped((msg, isClient) => ({ dir: isClient ? 'out' : 'in', msg }));
const FORMATS = {
  'dir and msg': jsonl(withDir),
  "the server's view, with the frame as a string": jsonl(
    wrapped((frame, isClient, seq) => ({ seq, dir: isClient ? 'in' : 'out', line: JSON.stringify(frame) })),
  ),
  'typed lines among others': jsonl([
    { type: 'start', version: 1 },
    ...wrapped((frame, isClient) => ({ type: isClient ? 'expect' : 'emit', label: frame.method, frame })),
    { type: 'exit', status: 'success' },
  ]),
  'a wrapper that repeats the method and id': jsonl(
    wrapped((frame, isClient) => ({
      way: isClient,
      method: frame.method,
      id: frame.id,
      raw: JSON.stringify(frame),
    })),
  ),
  'the direction as the key': jsonl(wrapped((frame, isClient) => ({ [isClient ? 'send' : 'recv']: frame }))),
  'the direction inside the frame': jsonl(wrapped((frame, isClient) => ({ from: +isClient, ...frame }))),
  pairs: jsonl(wrapped((frame, isClient) => [isClient ? '>' : '<', frame])),
  'a label that is not the direction': jsonl(
    wrapped((data) => ({ kind: data.method ? 'call' : 'reply', data })),
  ),
  'no direction at all': jsonl(wrapped((frame) => frame)),
  'a log with arrows': wrapped(
    (frame, isClient, n) => `[10:00:${n}] ${isClient ? '-->' : '<--'} ${JSON.stringify(frame)}\nwarning\n`,
  ).join(''),
  'a log with text on both sides': wrapped(
    (frame, isClient) => `\x1b[2mconn{n=1} ${isClient ? 'tx' : 'rx'} ${JSON.stringify(frame)} (ok)\x1b[0m\n`,
  ).join(''),
  'a log of indented frames': wrapped(
    (frame, isClient) => `${isClient ? '-->' : '<--'} ${JSON.stringify(frame, null, 2)}\n`,
  ).join(''),
  'lists that start with a time': jsonl(
    wrapped((frame, isClient, n) => [n / 10, isClient ? 'i' : 'o', `${JSON.stringify(frame)}\n`]),
  ),
  'an indented document': JSON.stringify({ source: 'a test', capture: { events: withDir } }, null, 2),
  'a list on one line': JSON.stringify(withDir),
  'indented objects in a row': withDir.map((line) => `${JSON.stringify(line, null, 2)}\n`).join(''),
};

t.test('each way to wrap a frame gives the same frames, however the file was saved', async (t) => {
  for (const [name, text] of Object.entries(FORMATS)) {
    for (const content of [text, `\uFEFF# a comment\n\n${text}\n`.replaceAll('\n', '\r\n')]) {
      t.strictSame(read(content)[0].processes.map(framesOf), [APPROVALS], name);
    }
  }
});

t.test('the label decides where a client breaks the protocol', async (t) => {
  const [{ processes }] = read(jsonl([...withDir, { dir: 'out', msg: { method: '$/cancel' } }]));
  t.equal(processes[0].entries.at(-1).kind, 'client');
});

t.test('two directions are joined by their counter or clock, which also gives the times', async (t) => {
  const start = Date.UTC(2026, 5, 1);
  const stamps = {
    seq: (n) => n,
    ts: (n) => new Date(start + 20 * n).toISOString(),
    timestamp: (n) => start + 20 * n,
    time: (n) => start / 1000 + n / 50,
    t_ms: (n) => 20.0001 * n,
  };
  for (const [key, stamp] of Object.entries(stamps)) {
    const all = APPROVALS.map(({ kind, frame }, n) => ({ kind, frame: { [key]: stamp(n), msg: frame } }));
    const [{ processes }] = read(jsonl(only('server', all)), jsonl(only('client', all)));
    t.strictSame(framesOf(processes[0]), APPROVALS, key);
    t.equal(processes[0].entries[5].t, key === 'seq' ? undefined : 0.1, key);
  }
});

t.test(
  'with no clock they are joined by cause, and the client of every golden is served in full',
  async (t) => {
    const failed = [];
    for (const file of allGoldens()) {
      for (const original of readRecording(file).processes.map(framesOf)) {
        const [client, server] = [only('client', original), only('server', original)];
        if (client[0]?.method !== 'initialize' || server.length === 0) continue;
        const [{ processes }] = read(jsonl(client), jsonl(server));
        const { first, send, relax } = playerOf({ path: file, processes });
        const { frames, finding } = send(...client);
        if (finding || first.length + frames.length + relax().length !== server.length) failed.push(file);
      }
    }
    t.same(failed, []);
  },
);

t.test('by cause, a prompt goes before its turn and after the last one', async (t) => {
  const [ask, response, started, ...rest] = lines.turn(2, 1, 'one', { middle: lines.approval(1) });
  const talk = [
    ...lines.handshake(),
    ...lines.call(1, 'thread/start', {}),
    ask,
    started,
    response,
    ...rest,
    ...lines.turn(3, 1, 'two'),
  ];
  const expected = framesOf(recordingOf(talk).processes[0]);
  const lists = { sent: sentIn(talk), received: only('server', expected) };
  t.strictSame(framesOf(read(jsonl(lists.sent), jsonl(lists.received))[0].processes[0]), expected);
  t.strictSame(framesOf(read(JSON.stringify(lists))[0].processes[0]), expected);
});

t.test('each accepted handshake starts a process', async (t) => {
  const refused = [
    withDir[0],
    { dir: 'in', msg: { id: withDir[0].msg.id, error: { message: 'Already initialized' } } },
  ];
  const [{ processes }] = read(jsonl([...withDir, ...refused, ...withDir]));
  t.same(
    processes.map(({ entries }) => entries.length),
    [APPROVALS.length + 2, APPROVALS.length],
  );
});

t.test('bad input is named by file, line and cause', async (t) => {
  const mistakes = [
    [`${jsonl(withDir.slice(0, 2))}{"dir":"in","msg":{"id`, /:3: this line is cut off/],
    [`${jsonl(withDir.slice(0, 1))}<<<<<<< HEAD\n`, /:2: this is a merge conflict marker/],
    ['{\n"a": 1\n}\n{\n"a": 1,\n}\n', /:6: this is not valid JSON/],
    ['--> {\n  "method": "a"\n}\n<-- {"id":1,"result":{"a":{},', /:4: this line is cut off/],
    [jsonl([withDir[0], { data: '{"id":1,"res' }, { data: 'ult":{}}\n' }]), /:2: the frame .* is cut off/],
    ['{"type":"session_meta","payload":{}}', /rollout log/],
    ['{"method":"GET","url":"/"}', /holds no JSON-RPC frame/],
    ['', /holds no JSON-RPC frame/],
    [jsonl(only('client')), /only the client's frames/],
  ];
  for (const [content, message] of mistakes) t.throws(() => read(content), { code: 'bad-input', message });
});

t.test('other commands name import for each of these formats', async (t) => {
  for (const [name, text] of Object.entries(FORMATS)) {
    const file = join(folder(t, { 'a.jsonl': text }), 'a.jsonl');
    t.throws(() => readRecording(file), { hint: /codex-tape import/ }, name);
  }
});

t.test('the command writes redacted recordings, and says what it left out', async (t) => {
  const leak = { method: 'warning', params: { message: 'see /Users/wilhelmina/notes' } };
  const started = only('server').filter(({ method }) => method === 'thread/started');
  const cwd = folder(t, {
    'both.ndjson': `# made by hand\n${jsonl([...withDir, { dir: 'in', msg: leak }])}`,
    'events.json': JSON.stringify({ notifications: started }, null, 2),
  });
  const run = (...args) => tape(['import', ...args], { cwd });
  const { exitCode, stderr } = await run('both.ndjson', 'events.json', '--out', 'tapes');
  t.equal(exitCode, 0);
  t.match(stderr, 'Left out 1 line of both.ndjson with no frame: 1.');
  t.match(stderr, /events.jsonl: 0 frames from the client.*\n.*not replayed/);
  t.same(readdirSync(join(cwd, 'tapes')), ['both.jsonl', 'events.jsonl']);
  t.notMatch(readFileSync(join(cwd, 'tapes/both.jsonl'), 'utf8'), 'wilhelmina');
  t.equal(readRecording(join(cwd, 'tapes/events.jsonl')).processes[0].meta.codex, NEW);
  t.match(await tape(['redact', '--check', 'tapes'], { cwd }), { exitCode: 0 });
  t.match(await tape(['show', 'tapes/events.jsonl'], { cwd }), { stdout: 'thread/started' });

  t.match(await run('both.ndjson', '--out', './both.ndjson'), { exitCode: 2, stderr: 'would overwrite' });
  t.match(await run('both.ndjson', '--out', 'events.json'), { exitCode: 2, stderr: 'is not a recording' });
  t.match(await run('both.ndjson', '--out', 'tapes'), { exitCode: 0 });
  t.match(await run('both.ndjson', 'gone.json', '--out', 'half/'), { exitCode: 2, stderr: 'no such file' });
  t.notOk(existsSync(join(cwd, 'half')));
});
