import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { execa } from 'execa';
import t from 'tap';
import { openTape } from '../../harness/index.ts';
import { CLI, jsonl, tape } from '../support/cli.ts';
import { chat, clientOn, HELLO, scripted } from '../support/replay.ts';
import { isRunning, project } from './support.ts';

const probe = (...args) => [
  { _meta: { cmd: ['codex', ...args], cwd: '/workspace', format: 1 } },
  { _note: { stdout: 'codex-cli 1.2.3' } },
  { _note: { exit: 0 } },
];

t.test('every way of starting codex finds the stand-in', async (t) => {
  const awkward = ['exec', 'say "hi" & 100% of C:\\ é\\'];
  const { options, leftBehind } = project(t, {
    'probes.jsonl': jsonl([...probe('--version'), ...probe(...awkward)]),
    'ways.cjs': `
      const { execFileSync: run, execSync: shell } = require('node:child_process');
      const { CODEX_TAPE_BIN: bin, SystemRoot } = process.env;
      const cleared = { env: { SystemRoot } };
      const ways = {
        path: run('codex', ['--version']),
        variable: run(bin, ['--version'], cleared),
        shell: shell('codex --version'),
        npmName: shell('codex.cmd --version'),
        node: run(process.execPath, [bin, '--version']),
        nodeCleared: run(process.execPath, [bin.replace(/\\.exe$/, ''), '--version'], cleared),
        quoting: run('codex', ${JSON.stringify(awkward)}),
      };
      for (const [way, said] of Object.entries(ways)) console.log(way, String(said).trim());`,
  });
  const { exitCode, stdout, stderr } = await tape(['run', 'probes.jsonl', '--', 'node', 'ways.cjs'], options);
  t.equal(exitCode, 0, stderr);
  t.strictSame(
    stdout.split('\n'),
    ['path', 'variable', 'shell', 'npmName', 'node', 'nodeCleared', 'quoting'].map(
      (way) => `${way} codex-cli 1.2.3`,
    ),
  );
  t.strictSame(leftBehind(), []);
});

t.test('a replay passes with servers at once, and fails where the client differs', async (t) => {
  const { options } = project(t, { 'two.jsonl': jsonl([...chat(1, 'one'), ...chat(2, 'two')]) });
  const run = (...servers) => tape(['run', 'two.jsonl', '--', ...scripted(servers)], options);
  t.match(await run({ prompt: 'two', end: 'kill' }, { prompt: 'one' }), {
    exitCode: 0,
    stdout: 're: two|re: one',
  });
  t.match(await run({ prompt: 'one' }, { prompt: 'three' }), { exitCode: 1, stderr: /\[differs\]/ });
});

t.test('a folder gives each test its own tape', async (t) => {
  const { options } = project(t, {
    'tapes/first.jsonl': jsonl(chat(1, 'first')),
    'tapes/second.jsonl': jsonl(chat(1, 'second')),
    'tapes/stale.jsonl': jsonl(chat(1, 'stale')),
    'suite.cmd': '@node suite.cjs\r\n',
    'suite.cjs': `
      for (const name of ['first', 'second']) {
        const args = [${JSON.stringify(scripted()[1])}, JSON.stringify([[{ prompt: name }]])];
        const env = { ...process.env, CODEX_TAPE_NAME: name };
        require('node:child_process').execFileSync('node', args, { env, stdio: 'inherit' });
      }`,
  });
  const result = await tape(['run', 'tapes\\', '--unused', 'report', '--', 'suite.cmd'], options);
  t.match(result, { exitCode: 1, stdout: 're: first\nre: second', stderr: /stale\.jsonl/ });
  t.notMatch(result.stderr, /first|second/);
});

t.test('control serves a tape, and cleans up while the stand-in of another is running', async (t) => {
  const { options, leftBehind } = project(t, { 'chat.jsonl': jsonl(chat(1, 'Hi')) });
  const control = execa(process.execPath, [CLI, 'control'], { ...options, stdin: 'pipe' });
  const caller = clientOn(control);
  let id = 0;
  const call = async (method, params) => {
    const { result, error } = await caller.call({ id: ++id, method, params });
    return result ?? t.fail(error.message);
  };
  const [first, second] = [
    await call('open', { file: 'chat.jsonl' }),
    await call('open', { file: 'chat.jsonl' }),
  ];
  const server = execa(second.path, ['app-server'], { cwd: options.cwd, reject: false });
  t.ok((await clientOn(server).call(HELLO)).result);

  const [program, ...args] = scripted([{ prompt: 'Hi' }]);
  t.equal((await execa(program, args, { cwd: options.cwd, env: first.env })).stdout, 're: Hi');
  t.strictSame(await call('verify', { tape: first.tape }), { findings: [] });
  await call('close', { tape: first.tape });
  t.notOk(existsSync(first.path));

  t.match(await call('sent', { tape: second.tape }), { frames: [{ method: 'initialize' }] });
  server.stdin.end();
  await server;
  t.match(await call('verify', { tape: second.tape }), { findings: [{ rule: String }] });
  control.stdin.end();
  t.equal((await control).exitCode, 0);
  t.strictSame(leftBehind(), []);
});

t.test('openTape gives a path and a connection, and a child can keep stderr open', async (t) => {
  const file = project(t, { 'hello.jsonl': jsonl(chat(1, 'Hi').slice(0, 3)) }).path('hello.jsonl');
  const direct = await openTape(file);
  const streams = direct.connect();
  t.ok((await clientOn(streams).call(HELLO)).result);
  streams.stdin.end();
  await direct.verify();

  const faulty = await openTape(file, { fault: 'stderr-kept-open' });
  const server = execa(faulty.path, ['app-server']);
  await clientOn(server).call(HELLO);
  server.stdin.end();
  await once(server, 'exit');
  await faulty.sent();
  t.notOk(server.stderr.readableEnded);
  await faulty.verify();
  t.equal((await server).exitCode, 0);
});

t.test('a command that is stuck after a failed replay is killed with all that it has started', async (t) => {
  const { options, path, leftBehind } = project(t, {
    'chat.jsonl': jsonl(chat(1, 'Hi')),
    'stuck.cjs': `
      const { spawn, spawnSync } = require('node:child_process');
      const broker = spawn('node', ['-e', 'setTimeout(() => {}, 600_000)'], { detached: true, stdio: 'ignore' });
      require('node:fs').writeFileSync('pid', String(broker.pid));
      spawnSync('node', ${JSON.stringify(scripted([{ prompt: 'Bye', end: 'hang' }]).slice(1))});`,
  });
  const result = await tape(
    ['run', 'chat.jsonl', '--stall-timeout', '2', '--', 'node', 'stuck.cjs'],
    options,
  );
  t.match(result, { exitCode: 1, stderr: /so it was killed/ });
  t.notOk(isRunning(Number(readFileSync(path('pid'), 'utf8'))));
  t.strictSame(leftBehind(), []);
});
