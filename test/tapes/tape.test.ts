import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openTape } from '../../harness/index.ts';
import { folder, jsonl, NEW } from '../support/cli.ts';
import { chat, clientOn, lines, scripted, sentIn } from '../support/replay.ts';
import { open, talk } from '../support/tapes.ts';

function talkSync(tape, text) {
  const [program, ...args] = scripted([{ prompt: text }]);
  return spawnSync(program, args, { env: tape.env, encoding: 'utf8' }).stdout.trim();
}

t.test('tapes that are open at once do not disturb each other', async (t) => {
  const [good, bad] = await Promise.all([open(t, chat(1, 'hi')), open(t, chat(1, 'hi'))]);
  t.equal(talkSync(bad, 'ho'), '');
  t.equal(talkSync(good, 'hi'), 're: hi');
  await good.verify();
  await t.rejects(bad.verify(), {
    code: 'mismatch',
    message: /- "hi" +recorded\n {2}\+ "ho" +sent\n.*CODEX_TAPE_RECORD=all/,
  });
  t.notOk(existsSync(good.path) || existsSync(bad.path));
});

t.test('replays in process, faults included', async (t) => {
  const tape = await open(t, chat(1, 'hi'));
  t.equal(await talk(tape.connect(), 'hi'), 're: hi');
  await tape.verify();

  const crashing = await open(t, chat(1, 'hi'), { fault: 'crash' });
  const streams = crashing.connect();
  t.equal(await talk(streams, 'hi'), '');
  t.equal(await streams.exited, 101);
  await crashing.verify();
});

t.test('an in-process server ends when its input is destroyed, as a process does', async (t) => {
  const tape = await open(t, lines.handshake());
  const streams = tape.connect();
  streams.stdin.write(jsonl(sentIn(lines.handshake())));
  await tape.waitFor('initialize');
  streams.stdin.destroy();
  t.equal(await streams.exited, 0);
});

t.test('an in-process client may reply from inside its data handler', async (t) => {
  const recorded = [
    ...lines.handshake(),
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'hi', { middle: lines.approval(1) }),
  ];
  const tape = await open(t, recorded);
  const streams = tape.connect();
  const client = clientOn(streams);
  streams.stdout.on(
    'data',
    (bytes) => bytes.includes('requestApproval') && client.send(sentIn(recorded).at(-1)),
  );
  client.send(...sentIn(recorded).slice(0, -1));
  t.match(await client.hear('turn/completed'), { params: { turn: { status: 'completed' } } });
  await tape.verify();
});

t.test('await using verifies a replay that the test forgot to', async (t) => {
  async function forgetful() {
    await using tape = await open(t, chat(1, 'hi'));
    await talk(tape.connect(), 'ho');
  }
  await t.rejects(forgetful(), { code: 'mismatch' });
});

t.test(
  'records a client that blocks in spawnSync and one in process, and saves on verify only',
  async (t) => {
    const file = join(folder(t), 'a.jsonl');
    const model = ['a', 'b'].map((when) => ({ when, steps: [{ say: `${when}\u00e9` }] }));
    const options = { record: 'once', codex: NEW, model };
    const dropped = await openTape(file, options);
    spawnSync(dropped.path, ['--version']);
    await dropped.close();
    t.notOk(existsSync(file));

    for (const mode of ['record', 'replay']) {
      const tape = await openTape(file, options);
      t.equal(tape.mode, mode);
      t.strictSame([talkSync(tape, 'a'), await talk(tape.connect(), 'b')], ['aé', 'bé']);
      await tape.verify();
    }
  },
);

t.test('a test can hold a turn, look at what was sent, and let it go on', async (t) => {
  const edits = [{ at: 'turn/completed', hold: 'end' }];
  const tape = await open(t, chat(1, 'hi'), { edits, stallTimeout: 0.2 });
  const server = spawn(tape.path, ['app-server'], { cwd: process.cwd(), env: { ONLY: 'this' } });
  const request = tape.waitFor('turn/start');
  let said;
  const turn = talk(server, 'hi').then((text) => (said = text));

  t.match(await request, { id: 2, params: { input: [{ text: 'hi' }] } });
  t.match(await tape.waitFor({ hold: 'end' }), { method: 'turn/completed' });
  await t.rejects(tape.waitFor({ method: 'turn/start', nth: 2, timeoutMs: 400 }), {
    code: 'timeout',
    message:
      'waited 400 ms for the client to send turn/start 2 times; the last that the client sent was turn/start',
  });
  t.equal(said, undefined);
  t.strictSame(
    (await tape.sent()).map(({ method }) => method),
    ['initialize', 'thread/start', 'turn/start'],
  );
  t.strictSame(await tape.sent('thread/start'), [{ id: 1, method: 'thread/start', params: {} }]);
  t.strictSame(await tape.launches(), [{ args: ['app-server'], cwd: process.cwd(), env: { ONLY: 'this' } }]);

  await tape.release('end');
  t.equal(await turn, 're: hi');
  await tape.verify();
  await t.rejects(tape.sent(), { code: 'usage' });
});

t.test("an answer to the server's request goes by that request's method", async (t) => {
  const recorded = [
    ...lines.handshake(),
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'hi', { middle: lines.approval(1) }),
  ];
  const tape = await open(t, recorded);
  const client = clientOn(tape.connect());
  client.send(...sentIn(recorded).slice(0, -1));
  const { method } = await client.hear('item/fileChange/requestApproval');
  client.send(sentIn(recorded).at(-1));
  t.strictSame(await tape.sent(method), [{ id: 0, result: { decision: 'accept' } }]);
});

t.test('a test can say that it expects no launch', async (t) => {
  const options = { expectLaunch: false, record: 'none' };
  await t.resolves((await openTape('no-such.jsonl', options)).verify());

  const tape = await openTape('no-such.jsonl', options);
  t.equal(spawnSync(tape.path, ['app-server']).status, 1);
  await t.rejects(tape.verify(), {
    code: 'mismatch',
    message: /ran `codex app-server`, and the test expects no launch.*$/,
  });
  await t.rejects((await open(t, chat(1, 'hi'))).verify(), {
    message: /never started codex app-server[^]*names\.$/,
  });
});

t.test('the mode real runs Codex with the edits over it, and neither reads nor saves', async (t) => {
  const file = join(folder(t, { 'a.jsonl': 'no recording' }), 'a.jsonl');
  const edits = [{ at: 'item/agentMessage/delta', merge: { delta: 'edited' } }];
  const tape = await openTape(file, {
    record: 'real',
    codex: NEW,
    model: [{ steps: [{ say: 'real' }] }],
    edits,
  });
  t.equal(tape.mode, 'real');
  t.equal(talkSync(tape, 'hi'), 'edited');
  await tape.verify();
  t.equal(readFileSync(file, 'utf8'), 'no recording');
});

t.test('a tape follows the directory and the variables that a test has set since the last one', async (t) => {
  const [before, cwd] = [process.cwd(), folder(t)];
  const earlier = await open(t, chat(1, 'hi').slice(1));
  t.teardown(() => (process.chdir(before), delete process.env.CODEX_TAPE_RECORD));
  process.chdir(cwd);
  process.env.CODEX_TAPE_RECORD = 'none';
  await t.rejects(openTape('package.json'), { message: /no such recording, and recording is off$/ });
  t.equal(await talk(earlier.connect(), 'hi'), 're: hi');
});

t.test('refuses bad options with a reason', async (t) => {
  const bad = [
    { stallTimeout: Infinity },
    { stallTimeout: -1 },
    { pace: NaN },
    { pace: 'fast' },
    { live: 'yes' },
    { modle: 'a.json' },
  ];
  for (const options of bad)
    await t.rejects(open(t, chat(1, 'hi'), options), { code: 'usage', message: Object.keys(options)[0] });
  await t.rejects(open(t, chat(1, 'hi'), { record: 'all', model: [{ steps: [{ sya: 'x' }] }] }), {
    message: 'sya',
  });
  await t.rejects(open(t, chat(1, 'hi'), { record: 'twice' }), { code: 'usage', hint: 'none, once, all' });
  await t.rejects(open(t, chat(1, 'hi'), { record: 'all', model: 'missing.json' }), {
    code: 'io',
    message: 'missing.json',
  });
});

t.test('refuses a function or a regular expression in an edit', async (t) => {
  for (const delta of [() => true, /hi/]) {
    const edits = [{ at: 'item/agentMessage/delta', where: { delta }, drop: true }];
    await t.rejects(openTape('a.jsonl', { edits }), { code: 'usage', hint: 'no function' });
  }
});

t.test('a replay fails if the test asks for another account than the recorded one', async (t) => {
  const [plus, none] = await Promise.all(
    ['chatgpt', 'none'].map((type) => open(t, chat(1, 'hi'), { account: { type } })),
  );
  for (const tape of [plus, none]) await talk(tape.connect(), 'hi');
  await t.resolves(plus.verify());
  await t.rejects(none.verify(), { message: /\[stale-account\][^]*CODEX_TAPE_RECORD=all/ });
});
