// Which recorded process a launch is, and which of them are required.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { folder, NEW, tape } from '../support/cli.ts';
import { chat, clientOn, HELLO, lines, scripted, sentIn, uuid } from '../support/replay.ts';
import { open, probe, run, talk } from '../support/tapes.ts';

t.jobs = 3;

const [META] = chat(1, '');
const IDLE = [META, ...lines.handshake()];

t.test('a server that only shook hands may be absent, but not every server', async (t) => {
  const recorded = [...IDLE, ...chat(1, 'hi')];
  t.match(await run(t, recorded, scripted([{ prompt: 'hi' }])), { exitCode: 0, stdout: 're: hi' });
  t.match(await run(t, IDLE, ['true']), { exitCode: 1, stderr: 'never-spawned' });
  const tape = await open(t, recorded);
  const streams = tape.connect();
  await clientOn(streams).call(HELLO);
  streams.stdin.end();
  await t.rejects(tape.verify(), { message: 'never-spawned' });
});

t.test("a launch that was given another server's answer is a finding", async (t) => {
  const server = (account, method) => [
    ...IDLE,
    ...lines.call(1, 'account/read', {}, { account }),
    ...lines.call(2, method, {}),
  ];
  const servers = [server(null, 'account/login/start'), server({ type: 'apiKey' }, 'account/logout')];
  async function verify(...order) {
    const tape = await open(t, servers.flat());
    for (const index of order) {
      const client = clientOn(tape.connect());
      for (const frame of sentIn(servers[index])) if ('id' in frame) await client.call(frame);
    }
    return tape.verify();
  }
  await t.resolves(verify(0, 1));
  await t.rejects(verify(1, 0), { message: /swapped[^]*result\.account[^]*\+ null +given/ });
});

t.test('ids stay distinct and usable when servers come in another order', async (t) => {
  const resumed = [
    ...IDLE,
    ...lines.call(1, 'thread/resume', { threadId: uuid(2) }, { thread: { id: uuid(2) } }),
    ...lines.turn(2, 2, 'again'),
  ];
  const recorded = [...chat(1, 'a'), ...chat(2, 'b'), ...resumed];
  const client = scripted([{ prompt: 'b' }], [{ prompt: 'again', resume: true }], [{ prompt: 'a' }]);
  t.match(await run(t, recorded, client), { exitCode: 0, stdout: 're: b\nre: again\nre: a' });
});

t.test('many servers are told apart in any order', async (t) => {
  const prompts = Array.from({ length: 60 }, (_, index) => `p${index}`);
  const tape = await open(
    t,
    prompts.flatMap((text, index) => chat(index + 1, text)),
  );
  const shuffled = prompts.map((_, index) => prompts[(index * 37) % prompts.length]);
  t.strictSame(
    await Promise.all(shuffled.map((text) => talk(tape.connect(), text))),
    shuffled.map((text) => `re: ${text}`),
  );
  await tape.verify();
});

t.test('servers that were never started are one finding, with no advice to record again', async (t) => {
  const { exitCode, stderr } = await run(
    t,
    ['a', 'b', 'c'].flatMap((text, index) => chat(index + 1, text)),
    scripted([{ prompt: 'b' }]),
  );
  t.equal(exitCode, 1);
  t.equal(stderr.match(/never-spawned/g).length, 1);
  t.notMatch(stderr, '--record');
});

t.test('a command that writes is required each time, one that reads once, and --version never', async (t) => {
  const commands = ['--version', 'mcp list', 'mcp add a -- b', 'mcp list', 'mcp add a -- b', 'logout'];
  const recorded = commands.flatMap((command) => probe(command.split(' '), { exit: 0 }));
  const missed = async (...left) => {
    const script = commands.filter((_, index) => !left.includes(index)).map((command) => `codex ${command}`);
    return (await run(t, recorded, ['sh', '-c', script.join('; ')])).stderr.match(/`codex.*`/g);
  };
  t.equal(await missed(0, 3), null);
  t.strictSame(await missed(1, 3), ['`codex mcp list`']);
  t.strictSame(await missed(4, 5), ['`codex mcp add a -- b`', '`codex logout`']);
});

t.test('the files that `codex exec` names are compared, and its output file is written', async (t) => {
  const png = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==',
    'base64',
  );
  const files = {
    's.json': '{"type":"object"}',
    'a.png': png,
    'model.json': '[{"steps":[{"say":"one\\n\\ntwo\\n"}]}]',
  };
  const cwd = folder(t, files);
  const script =
    'for flag in --json --ephemeral; do echo hi | codex exec --skip-git-repo-check $flag --output-schema s.json --image=a.png -o "out$flag"; done';
  const go = () =>
    tape(['run', 'a.jsonl', '--codex', NEW, '--model', 'model.json', '--', 'sh', '-c', script], { cwd });
  const takeOutputs = () =>
    ['out--json', 'out--ephemeral'].map(
      (name) => [readFileSync(join(cwd, name), 'utf8'), rmSync(join(cwd, name))][0],
    );

  t.equal((await go()).exitCode, 0);
  const real = takeOutputs();
  writeFileSync(join(cwd, 's.json'), '{ "type": "object" }\r\n');
  t.equal((await go()).exitCode, 0);
  t.strictSame(takeOutputs(), real);
  writeFileSync(join(cwd, 's.json'), '{"type":"string"}');
  t.match(await go(), { exitCode: 1, stderr: /file for Codex differs[^]*\+ "string"/ });
  writeFileSync(join(cwd, 's.json'), files['s.json']);
  writeFileSync(join(cwd, 'a.png'), Buffer.concat([png, png]));
  t.match(await go(), { exitCode: 1, stderr: 'files[1]' });
});
