import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { folder, golden, jsonl, NEW, tape } from '../support/cli.ts';
import { until } from '../support/codex.ts';
import { chat, scripted } from '../support/replay.ts';
import { probe, run } from '../support/tapes.ts';

t.jobs = 3;

const VERSION = probe(['--version'], { stdout: 'codex-cli 9.9.9' }, { exit: 0 });

t.test('is silent when the client keeps to the recording, even if it kills the stand-in', async (t) => {
  const { exitCode, stdout, stderr } = await run(t, chat(1, 'hi'), scripted([{ prompt: 'hi', end: 'kill' }]));
  t.strictSame({ exitCode, stdout, stderr }, { exitCode: 0, stdout: 're: hi', stderr: '' });
});

const VERDICTS = {
  differs: [[{ prompt: 'ho', end: 'kill' }]],
  'never-sent': [[{ end: 'kill' }]],
  'never-spawned': [],
  unexpected: [[{ prompt: 'hi' }], [{ prompt: 'hi' }]],
};
for (const [rule, groups] of Object.entries(VERDICTS)) {
  t.test(`${rule} reaches the runner although the client exits 0`, async (t) => {
    const { exitCode, stdout } = await run(t, chat(1, 'hi'), scripted(...groups), ['--format', 'json']);
    t.equal(exitCode, 1);
    t.strictSame(
      JSON.parse(stdout).findings.map((finding) => finding.rule),
      [rule],
    );
  });
}

t.test('says how to record again', async (t) => {
  const { stderr } = await run(t, chat(1, 'hi'), scripted([{ prompt: 'ho' }]));
  t.match(
    stderr,
    /\nIf this is intended: codex-tape run a\.jsonl --record all -- \S+ \S+ '\[\[\{"prompt":"ho"\}\]\]'$/,
  );
});

t.test('ends a command that hangs on after a stall', async (t) => {
  const { exitCode, stderr } = await run(t, chat(1, 'hi'), scripted([{ end: 'hang' }]), [
    '--stall-timeout',
    '2',
  ]);
  t.equal(exitCode, 1);
  t.match(stderr, /was killed\. --stall-timeout 0 lets it run on\.\na\.jsonl:\d+ {2}stalled: /);
});

t.test("passes on the command's own exit code, and exits 2 if it cannot start", async (t) => {
  t.equal((await run(t, VERSION, ['sh', '-c', 'codex --version; exit 7'])).exitCode, 7);
  t.match(await run(t, VERSION, ['./no-such-program']), { exitCode: 2, stderr: 'there is no such program' });
});

t.test('the stand-in works however it is started', async (t) => {
  const ways = ['codex', 'env -i "$CODEX_TAPE_BIN"', `"${process.execPath}" "$CODEX_TAPE_BIN"`];
  const script = `${ways.map((way) => `${way} --version`).join('; ')}; bash -lc 'codex --version' | tail -n 1`;
  const { exitCode, stdout } = await run(t, VERSION, ['sh', '-c', script]);
  t.equal(exitCode, 0);
  t.strictSame(stdout.split('\n'), Array(4).fill('codex-cli 9.9.9'));
});

t.test('probes replay in turn with their exit codes, and an unrecorded one fails', async (t) => {
  const recorded = [
    ...probe(['login', 'status'], { stderr: 'Not logged in', exit: 1 }),
    ...probe(['login', 'status'], { stdout: 'Logged in' }, { exit: 0 }),
  ];
  const script = 'for n in 1 2 3; do codex login status 2>&1; echo $?; done';
  t.match(await run(t, recorded, ['sh', '-c', script]), {
    exitCode: 0,
    stdout: 'Not logged in\n1\nLogged in\n0\nLogged in\n0',
  });
  t.match(await run(t, recorded, ['sh', '-c', 'codex --version; true']), {
    exitCode: 1,
    stderr: 'ran `codex --version`',
  });
});

t.test('each recorded `codex exec` must be run once, with its input', async (t) => {
  const recorded = ['one', 'two'].flatMap((stdin) =>
    probe(['exec', '-'], { stdin }, { stdout: `re: ${stdin}` }),
  );
  const ask = (prompts) =>
    run(t, recorded, ['sh', '-c', `for p in ${prompts}; do echo $p | codex exec -; done; true`]);
  t.match(await ask('two one'), { exitCode: 0, stdout: 're: two\nre: one' });
  t.match(await ask('six'), { exitCode: 1, stderr: /input to Codex differs[^]*\+ "six"/ });
  t.match(await ask('one'), { exitCode: 1, stderr: 'a.jsonl:4  the client never ran `codex exec -`' });
  t.match(await ask('one two two'), { exitCode: 1, stderr: 'more often than the recording holds it' });
});

t.test('a golden answers --version, which it knows without a probe', async (t) => {
  const { stdout, stderr } = await tape([
    'run',
    golden(NEW, '01-handshake-and-turn'),
    '--',
    'codex',
    '--version',
  ]);
  t.equal(stdout, `codex-cli ${NEW}`);
  t.match(stderr, 'never started codex app-server');
});

t.test('flags are compared, before the subcommand too, but not the transport', async (t) => {
  const recorded = chat(1, 'hi', ['--config', 'url="http://127.0.0.1:4601"', '-c', 'model=a']);
  const client = (model) =>
    scripted([
      {
        prompt: 'hi',
        args: ['--config', 'url="http://127.0.0.1:40000"', '-c', model, 'app-server', '--listen', 'stdio://'],
      },
    ]);
  t.equal((await run(t, recorded, client('model=a'))).exitCode, 0);
  t.match(await run(t, recorded, client('model=b')), { exitCode: 1, stderr: /cmd\[4\]\n {2}- "model=a"/ });
  const config = { 'codex-tape.toml': '[match]\nignore = [{ method = "codex" }]\n' };
  t.equal((await run(t, recorded, client('model=b'), [], config)).exitCode, 0);
});

t.test('several servers find their own traffic, in turn or at once', async (t) => {
  const recorded = ['a', 'a', 'b', 'b'].flatMap((text, index) => chat(index + 1, text));
  const servers = (texts) => texts.split('').map((prompt) => ({ prompt }));
  t.match(await run(t, recorded, scripted(servers('baba'))), {
    exitCode: 0,
    stdout: 're: b|re: a|re: b|re: a',
  });
  t.match(await run(t, recorded, scripted(...servers('baba').map((server) => [server]))), { exitCode: 0 });
  t.match(await run(t, recorded, scripted(servers('aab'))), {
    exitCode: 1,
    stderr: 'it started 3, and the recording holds 4',
  });
  t.match(await run(t, recorded, scripted(servers('abbb'))), { exitCode: 1, stderr: 'never-sent' });
});

t.test('a stand-in under a detached broker leaves when the run is over', async (t) => {
  const broker = `
    const server = require('child_process').spawn('codex', ['app-server', '--listen', 'ws://127.0.0.1:0'], { detached: true });
    server.stderr.once('data', (text) => process.stdout.write(text, () => process.exit()));`;
  const { stdout } = await run(t, chat(1, 'hi'), [process.execPath, '-e', broker]);
  const [, url] = /readyz: (\S+)/.exec(stdout);
  while (await fetch(url).catch(() => undefined)) await sleep(50);
  t.pass('it no longer listens');
});

t.test('passes SIGTERM on, and leaves no folder behind', async (t) => {
  const [cwd, TMPDIR] = [folder(t, { 'a.jsonl': jsonl(VERSION) }), folder(t)];
  const running = tape(['run', 'a.jsonl', '--', 'sh', '-c', 'codex --version; exec sleep 600'], {
    cwd,
    env: { TMPDIR },
  });
  await once(running.stdout, 'data');
  running.kill();
  t.equal((await running).exitCode, 143);
  t.strictSame(readdirSync(TMPDIR), []);
});

t.test('records nothing in CI, with --record none, or under a fault', async (t) => {
  const cwd = folder(t);
  const start = (flags, env) => tape(['run', 'new.jsonl', ...flags, '--', 'true'], { cwd, env });
  t.match(await start([], { CI: 'true' }), { exitCode: 2, stderr: 'recording is off in CI' });
  t.match(await start([], { CODEX_TAPE_RECORD: 'none' }), { exitCode: 2, stderr: 'recording is off\n' });
  t.match(await start(['--record', 'none']), { exitCode: 2, stderr: 'no such recording' });
  t.match(await start(['--fault', 'crash', '--fault', 'stall']), {
    exitCode: 2,
    stderr: 'one fault at a time',
  });
  t.match(await start(['--fault', 'crash']), { exitCode: 2, stderr: 'this run would record' });
  t.strictSame(readdirSync(cwd), []);
});

t.test('records probes and servers on real Codex, and replays them elsewhere', async (t) => {
  const secret = 'correct-horse-battery-staple';
  const model = JSON.stringify([{ when: 'first', steps: [{ say: 'One' }] }]);
  const [cwd, TMPDIR] = [folder(t, { 'model.json': model }), folder(t)];
  const file = join(cwd, 'tapes/a.jsonl');
  const client = scripted([{ prompt: `first ${secret}`, end: 'kill' }], [{ prompt: 'second', resume: true }]);
  const command = ['--', 'sh', '-c', 'codex --version && "$@"', 'sh', ...client];
  const env = { TMPDIR, MY_TOKEN: secret };
  const flags = ['--record', 'once', '--codex', NEW, '--model', 'model.json'];

  const recorded = await tape(['run', file, ...flags, ...command], { cwd, env: { ...env, CI: '1' } });
  t.match(recorded, {
    exitCode: 0,
    stdout: `codex-cli ${NEW}\nOne\nThis is a scripted reply`,
    stderr: 'fits the prompt "second"',
  });
  const text = readFileSync(file, 'utf8');
  t.notOk(text.includes(secret) || text.includes(cwd));
  t.strictSame(readdirSync(TMPDIR), []);

  const replayed = await tape(['run', file, '--codex', '/no/codex', ...command], { cwd: folder(t), env });
  t.match(replayed, { exitCode: 0, stdout: recorded.stdout });

  const again = (script) =>
    tape(['run', file, '--record', 'all', '--codex', NEW, '--', 'sh', '-c', script], { cwd });
  t.equal((await again('codex --version; exit 3')).exitCode, 3);
  t.match(await again('true'), { exitCode: 1, stderr: 'never-spawned' });
  t.equal(readFileSync(file, 'utf8'), text, 'a failed run saves nothing');
  await again('codex --version');
  t.not(readFileSync(file, 'utf8'), text);
});

t.test('the recorder cleans up after a run that gets SIGKILL', async (t) => {
  const [cwd, TMPDIR] = [folder(t), folder(t)];
  const client = `
    const server = require('child_process').spawn('codex', ['app-server']);
    server.stdin.write('{"id":0,"method":"initialize","params":{"clientInfo":{"name":"a","version":"1"}}}\\n');
    server.stdout.once('data', () => console.log('up')).resume();`;
  const running = tape(['run', 'a.jsonl', '--codex', NEW, '--', process.execPath, '-e', client], {
    cwd,
    env: { TMPDIR },
  });
  await once(running.stdout, 'data');
  running.kill('SIGKILL');
  await running;
  await until('the clean-up', () => readdirSync(TMPDIR).length === 0);
  t.strictSame(readdirSync(cwd), []);
});
