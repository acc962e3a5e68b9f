import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import stringWidth from 'string-width';
import t from 'tap';
import { folder, golden, jsonl, NEW, tape } from '../support/cli.ts';
import { UNRULY } from '../support/reports.ts';
import { delta, TWO_THREADS } from '../support/timeline.ts';

const cwd = folder(t, {
  'two.jsonl': jsonl(TWO_THREADS),
  'wide.jsonl': jsonl([
    { _meta: { cmd: ['codex', UNRULY.repeat(3)] } },
    { _note: UNRULY.repeat(3) },
    { method: UNRULY.repeat(3), params: { threadId: UNRULY.repeat(3) } },
    { method: 'warning', params: { message: '漢字😀❤️'.repeat(40) } },
    delta('a', `${UNRULY}${'漢字😀❤️ '.repeat(2000)}THE-END`),
  ]),
  'long.jsonl': jsonl(
    Array.from({ length: 20_000 }, () => ({ method: 'warning', params: { message: 'x' } })),
  ),
  'huge.jsonl': '',
});
const show = (args, env) => tape(['show', ...args], { cwd, env: { COLUMNS: undefined, ...env } });

t.test('requests sit beside their responses, and each stream is one text', async (t) => {
  t.same((await show(['two.jsonl'])).stdout.split('\n'), [
    '$ process 1: codex app-server (Codex 0.177.4)',
    '',
    '# two turns at once',
    '── thread 1, turn 1',
    '    3   0.100   → turn/start Hello',
    '    5   0.300     ↳ inProgress',
    '    4   0.200 ? ← item/commandExecution/requestApproval ls',
    '    6   0.400 ?   ↳ decision=accept',
    '    7           ← item/agentMessage/delta ×2 Good morning',
    '── thread 2, turn 1',
    '    8           ← item/agentMessage/delta ×2 Other thread',
    '   11   0.500   → thread/rollback',
    '   12   0.600 !   ↳ error -32600 gone',
    '   13   0.700   → model/list',
    '              !   ↳ no response',
    '   14   0.800   · exit: 0',
    '',
    '$ process 2: codex --version',
    '   16   0.010   · stderr: ERROR no config',
  ]);
});

t.test('filters by method and thread', async (t) => {
  const linesOf = async (...args) =>
    (await show(['two.jsonl', ...args])).stdout.match(/^ +\d+/gm).map(Number);
  t.same(await linesOf('--method', 'requestApproval', '--method', 'thread/*'), [4, 6, 11, 12]);
  t.same(await linesOf('--thread', 'b'), [8, 11, 12]);
  t.same(await linesOf('--thread', '1', '--method', 'item'), [4, 6, 7]);
});

t.test('a filter that fits nothing is an error, and makes no page', async (t) => {
  const mistakes = [
    [['--method', 'turn/star'], /fits --method turn\/star\nThe methods are: .*turn\/start/],
    [['--thread', '1', '--thread', '3'], /fits --thread 3\nThe threads are: 1 \(a\), 2 \(b\)/],
    [['--thread', '2', '--method', 'turn'], /fits --method turn --thread 2/],
  ];
  for (const [args, stderr] of mistakes) {
    t.match(await show(['two.jsonl', ...args, '--html', 'none.html']), { exitCode: 2, stderr });
  }
  t.notOk(existsSync(join(cwd, 'none.html')));
  t.match(await show(['two.jsonl', '--thread', '9']), { exitCode: 2, stdout: /^$/ });
});

t.test('a character that is split over two base64 deltas is whole', async (t) => {
  const bytes = Buffer.from('a😀é');
  const output = (start, end) => ({
    method: 'command/exec/outputDelta',
    params: { processId: 'p', stream: 'stdout', deltaBase64: bytes.toString('base64', start, end) },
  });
  const cwd = folder(t, {
    'a.jsonl': jsonl([output(0, 3), output(3, 6), { method: 'warning' }, output(6, 7)]),
  });
  t.match((await tape(['show', 'a.jsonl'], { cwd })).stdout, /×2 a😀\n.*warning\n.*×1 é$/);
});

t.test('a patch is printed once, as a diff', async (t) => {
  const { stdout } = await show([golden(NEW, '02-approvals-and-tools')]);
  t.match(
    stdout,
    /fileChange inProgress \/workspace\/a.txt \+1 -0\n +│ --- \/dev\/null\n +│ \+\+\+ .*a.txt\n +│ \+one\n/,
  );
  t.equal(stdout.match(/\+one/g).length, 1);
});

t.test('keeps to 80 columns, and recorded text stays text', async (t) => {
  const [brief, full] = await Promise.all([show(['wide.jsonl']), show(['wide.jsonl', '--full'])]);
  for (const { stdout } of [brief, full]) {
    t.same(
      stdout.split('\n').filter((line) => stringWidth(line) > 80 || /[\p{Cc}\u202e]/u.test(line)),
      [],
    );
  }
  t.match(brief.stdout, /add --full$/);
  t.match(full.stdout, /THE-END$/);
});

t.test('colour is for terminals', async (t) => {
  t.notMatch(
    (await show(['two.jsonl'], { NO_COLOR: undefined, FORCE_COLOR: undefined, CI: '1' })).stdout,
    '\x1b',
  );
  t.match((await show(['two.jsonl'], { NO_COLOR: undefined, FORCE_COLOR: '1' })).stdout, '\x1b[31m');
});

t.test('a reader that goes away is no error', async (t) => {
  const running = show(['long.jsonl']);
  running.stdout.once('data', () => running.stdout.destroy());
  t.has(await running, { exitCode: 0, stderr: '' });
});

t.test('--html refuses to overwrite the recording, or to make a page that cannot load', async (t) => {
  t.match(await show(['two.jsonl', '--html', './two.jsonl']), { exitCode: 2, stderr: 'would overwrite' });
  t.equal(readFileSync(join(cwd, 'two.jsonl'), 'utf8'), jsonl(TWO_THREADS));
  truncateSync(join(cwd, 'huge.jsonl'), 129 * 1024 ** 2);
  t.match(await show(['huge.jsonl', '--html', 'huge.html']), { exitCode: 2, stderr: 'limit of 128 MiB' });
});

t.test('the page of a raw recording holds no secret', async (t) => {
  const cwd = folder(t, {
    'raw.jsonl': jsonl([delta('a', 'Use sk-proj-a1B2'), delta('a', 'c3D4'.repeat(9))]),
  });
  await tape(['show', 'raw.jsonl', '--html', 'raw.html'], { cwd, reject: true });
  const page = readFileSync(join(cwd, 'raw.html'), 'utf8');
  t.match(page, 'Use redacted-secret-1');
  t.notMatch(page, /a1B2|c3D4/);
});
