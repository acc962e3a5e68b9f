import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { openTape } from '../../harness/index.ts';
import { folder, jsonl, NEW } from '../support/cli.ts';
import { chat, clientOn, HELLO, lines, prompt, scripted, sentIn } from '../support/replay.ts';

const open = (t, recorded, options) =>
  openTape(join(folder(t, { 'a.jsonl': jsonl(recorded) }), 'a.jsonl'), options);

async function talk(streams, text) {
  const client = clientOn(streams);
  await client.call(HELLO);
  const { result } = await client.call({ id: 1, method: 'thread/start', params: {} });
  const { error } = await client.call(prompt(2, result.thread.id, text));
  if (!error) await client.hear('turn/completed');
  return client.heard.map(({ params }) => params?.delta ?? '').join('');
}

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

t.test('refuses bad options with a reason', async (t) => {
  await t.rejects(open(t, chat(1, 'hi'), { record: 'twice' }), { code: 'usage', hint: 'none, once, all' });
  await t.rejects(open(t, chat(1, 'hi'), { record: 'all', model: 'missing.json' }), {
    code: 'io',
    message: 'missing.json',
  });
});
