import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import which from 'which';
import { CLI, folder, jsonl, tape } from '../support/cli.ts';
import { executable, processesWith, until } from '../support/codex.ts';
import { chat, clientOn, HELLO, lines, sentIn } from '../support/replay.ts';
import { open, probe, run, talk } from '../support/tapes.ts';

const VERSION = probe(['--version'], { stdout: 'codex-cli 9.9.9' }, { exit: 0 });
const LARGE = [...lines.handshake(), { method: 'large', params: { text: 'x'.repeat(2 ** 21) } }];

for (const [form, runner] of Object.entries({ sh: [], Node: [process.execPath] })) {
  const start = ({ path }, args = ['app-server'], options = {}) => {
    const [program, ...rest] = [...runner, path, ...args];
    return spawn(program, rest, options);
  };
  const shell = ({ path }, script, input) =>
    spawnSync('sh', ['-c', script, 'sh', ...runner, path], { input, encoding: 'utf8' }).stdout;

  t.test(`${form}: arguments, folder and variables arrive as they were given`, async (t) => {
    const args = ['debug', '', 'a b', '*', "it's", '$(false)', 'two\nlines', '%s\\n', 'é'];
    const cwd = join(folder(t), 'a "b"\n');
    const env = { EMPTY: '', ODD: "a=b\n'c'", LONG: 'x'.repeat(100_000) };
    mkdirSync(cwd);
    const tape = await open(t, probe(args, { exit: 3 }));
    t.strictSame(await once(start(tape, args, { cwd, env }), 'close'), [3, null]);
    t.strictSame(await tape.launches(), [{ args, cwd, env }]);
  });

  t.test(`${form}: a probe leaves its caller's input alone, and its two streams in order`, async (t) => {
    const notes = ['stdout', 'stderr', 'stdout', 'stderr'].map((stream, index) => ({ [stream]: `${index}` }));
    const tape = await open(t, probe(['login', 'status'], ...notes));
    t.equal(shell(tape, '"$@" login status 2>&1; cat', 'rest'), '0\n1\n2\n3\nrest');
  });

  t.test(`${form}: dies of the signal that the recorded process died of`, async (t) => {
    const tape = await open(t, probe(['exec', 'hi'], { stdout: 'partly' }, { signal: 'SIGABRT' }));
    const child = start(tape, ['exec', 'hi'], { cwd: folder(t) });
    const [output, exit] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
    t.strictSame([String(output), ...exit], ['partly\n', null, 'SIGABRT']);
  });

  t.test(`${form}: a frame that is written just before SIGTERM counts`, async (t) => {
    const recorded = [...lines.handshake(), ...lines.call(1, 'thread/archive', {})];
    for (let round = 0; round < 10; round++) {
      const server = start(await open(t, recorded));
      const client = clientOn(server);
      await client.call(HELLO);
      client.send(sentIn(recorded).at(-1));
      server.kill();
      t.strictSame(await once(server, 'close'), [0, null]);
    }
  });

  t.test(`${form}: a signal to its whole group ends it as one to itself does`, async (t) => {
    for (let round = 0; round < 10; round++) {
      const server = start(await open(t, chat(1, 'hi')), ['app-server'], { detached: true });
      await talk(server, 'hi');
      process.kill(-Number(server.pid), 'SIGHUP');
      t.strictSame(await once(server, 'close'), [null, 'SIGHUP']);
    }
  });

  for (const how of ['SIGKILL', 'closing the tape']) {
    t.test(
      `${form}: ${how} leaves no process behind, although the client keeps its pipes open`,
      async (t) => {
        const tape = await open(t, chat(1, 'hi'));
        const mark = `${process.pid} ${t.name}`;
        // The pipe to its input outlives it, as in a client that is not Node.
        const holder = spawn('cat', { stdio: ['pipe', 'pipe', 'ignore'] });
        t.teardown(() => holder.kill());
        const server = start(tape, ['app-server'], { env: { mark }, stdio: [holder.stdout, 'pipe', 'pipe'] });
        const closed = once(server, 'close');
        t.equal(await talk({ stdin: holder.stdin, stdout: server.stdout }, 'hi'), 're: hi');
        if (how === 'SIGKILL') server.kill(how);
        else await tape.close();
        t.strictSame(await closed, how === 'SIGKILL' ? [null, how] : [0, null]);
        await until('the end of its processes', () => processesWith(mark).length === 0);
      },
    );
  }

  t.test(`${form}: waits for a slow reader, and reports one that never reads`, async (t) => {
    const patient = await open(t, LARGE);
    t.equal(Number(shell(patient, '"$@" app-server | wc -l', jsonl([HELLO]))), 2);
    await patient.verify();

    const tape = await open(t, LARGE, { stallTimeout: 0.3 });
    const server = start(tape);
    server.stdin.end(jsonl([HELLO]));
    await once(server, 'exit');
    server.stdout.destroy();
    await t.rejects(tape.verify(), { message: "stalled: the client has read none of the server's output" });
  });

  t.test(`${form}: carries on when the client closes stdout`, async (t) => {
    const tape = await open(t, LARGE);
    t.equal(
      shell(tape, 'exec 3>&1; { "$@" app-server 2>&3; echo "exit $?" >&3; } | true', jsonl([HELLO])),
      'exit 0\n',
    );
  });
}

t.test('streams that are set not to block lose nothing', async (t) => {
  const client = `import os, subprocess, sys
(given, ours), (theirs, taken) = os.pipe(), os.pipe()
for end in (given, taken): os.set_blocking(end, False)
server = subprocess.Popen([sys.argv[1], "app-server"], stdin=given, stdout=taken)
os.close(taken)
os.write(ours, sys.argv[2].encode())
lines = open(theirs)
print(len(lines.readline()) > 0, len(lines.readline()) > 2 ** 21)`;
  const { path } = await open(t, LARGE);
  t.equal((await execa('python3', ['-c', client, path, jsonl([HELLO])])).stdout, 'True True');
});

/** A folder with a `codex` that must never be run. */
function realCodex(t) {
  const bin = folder(t);
  executable(bin, 'codex', 'echo the real one');
  return bin;
}

t.test(
  'zsh finds the stand-in after a profile has set PATH',
  { skip: !which.sync('zsh', { nothrow: true }) && 'needs zsh' },
  async (t) => {
    const HOME = folder(t, {
      '.zshenv': 'ZDOTDIR=~/zsh',
      'zsh/.zprofile': `PATH=${realCodex(t)}:$PATH; export SEEN=yes`,
    });
    const cwd = folder(t, { 'a.jsonl': jsonl(VERSION) });
    const command = ['zsh', '-lc', 'sh -c "codex --version; echo $SEEN"'];
    t.match(await tape(['run', 'a.jsonl', '--', ...command], { cwd, env: { HOME, ZDOTDIR: undefined } }), {
      exitCode: 0,
      stdout: /^codex-cli 9.9.9\nyes$/,
    });
  },
);

const canMount = spawnSync('unshare', ['-m', 'true']).status === 0;
t.test(
  'the stand-in is not put into a folder that is mounted noexec',
  { skip: !canMount && 'needs root' },
  async (t) => {
    const cwd = folder(t, { 'a.jsonl': jsonl(VERSION) });
    const script = 'mount -t tmpfs -o noexec none "$TMPDIR" && "$@" run a.jsonl -- codex --version';
    const env = { TMPDIR: folder(t), PATH: `${realCodex(t)}:${process.env.PATH}` };
    const { stdout } = await execa('unshare', ['-m', 'sh', '-c', script, 'sh', process.execPath, CLI], {
      cwd,
      env,
    });
    t.equal(stdout, 'codex-cli 9.9.9');
  },
);

t.test(
  'a launch from another PID namespace brings its variables',
  { skip: !canMount && 'needs root' },
  async (t) => {
    const tape = await open(t, VERSION);
    const args = ['--pid', '--fork', '--mount-proc', 'env', '-i', 'A=b', tape.path, '--version'];
    t.equal((await execa('unshare', args)).stdout, 'codex-cli 9.9.9');
    t.match(await tape.launches(), [{ env: { A: 'b' } }]);
  },
);

t.test('`app-server proxy` is refused at once', async (t) => {
  t.match(await run(t, VERSION, ['sh', '-c', 'codex app-server proxy; true']), {
    exitCode: 2,
    stderr: 'WebSocket frames',
  });
});

t.test("a unix socket stays out of the user's Codex home, and replaces a stale one only", async (t) => {
  const [HOME, cwd] = [folder(t), folder(t, { 'a.jsonl': jsonl(chat(1, 'hi')) })];
  const listen = async (url) => {
    const script = `const server = require('child_process').spawn('codex', ['app-server', '--listen', '${url}']);
      server.stderr.once('data', (text) => { console.log(String(text)); server.kill(); });`;
    return (await tape(['run', 'a.jsonl', '--', process.execPath, '-e', script], { cwd, env: { HOME } }))
      .stdout;
  };
  t.match(await listen('unix://'), /listening on: unix:\S+codex-tape-/);
  t.match(
    await listen(`unix://${HOME}/.codex/app-server-control/app-server-control.sock`),
    'your own Codex daemon',
  );
  t.notOk(existsSync(join(HOME, '.codex')));

  spawnSync(
    process.execPath,
    ['-e', "net.createServer().listen('stale', () => process.kill(process.pid, 9))"],
    { cwd },
  );
  t.match(await listen('unix://stale'), `listening on: unix://${cwd}/stale`);
  const other = createServer().listen(join(cwd, 'used'));
  t.teardown(() => other.close());
  t.match(await listen('unix://used'), 'cannot listen');
});
