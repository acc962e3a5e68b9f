import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { folder, golden, jsonl, NEW, OLD, tape } from '../support/cli.ts';
import { chat, scripted } from '../support/replay.ts';

t.jobs = 2;

const script = (text) => JSON.stringify([{ steps: [{ say: text }] }]);
const run = (cwd, file, ...flags) =>
  tape(['run', file, ...flags, '--', ...scripted([{ prompt: 'hi' }])], { cwd });

t.test('keeps the script, the account and the release, and notices a changed script', async (t) => {
  const cwd = folder(t, { 'm.json': script('first'), 'key.json': '{"type":"apiKey"}' });
  const meta = () => JSON.parse(readFileSync(join(cwd, 'a.jsonl'), 'utf8').split('\n')[0])._meta;
  await run(cwd, 'a.jsonl', '--codex', OLD, '--model', 'm.json', '--account', 'key.json');

  writeFileSync(join(cwd, 'm.json'), `\ufeff${JSON.stringify(JSON.parse(script('first')), null, 2)}\r\n`);
  t.match(await run(cwd, 'a.jsonl'), { exitCode: 0 }, 'white space is no change');
  writeFileSync(join(cwd, 'm.json'), script('second'));
  t.match(await run(cwd, 'a.jsonl'), {
    exitCode: 1,
    stdout: 'first',
    stderr: /m\.json has changed[^]*run a\.jsonl --record all --/,
  });
  t.match(await run(cwd, 'a.jsonl', '--record', 'all'), { exitCode: 0, stdout: 'second' });
  t.match(meta(), { codex: OLD, account: { type: 'apiKey' }, model: { file: 'm.json' } });

  writeFileSync(join(cwd, 'codex-tape.toml'), `codex = "${NEW}"`);
  await run(cwd, 'a.jsonl', '--record', 'all');
  t.equal(meta().codex, NEW, "the config's pin wins");

  rmSync(join(cwd, 'm.json'));
  t.match(
    await run(cwd, 'a.jsonl', '--model', 'm.json'),
    { exitCode: 0, stdout: 'second' },
    'a script that is not at hand',
  );
  t.match(await run(cwd, 'a.jsonl', '--record', 'all'), { exitCode: 2, stderr: 'would lose them' });
});

t.test(
  'never runs a script outside the project, and never drops one that the file does not name',
  async (t) => {
    const [first, ...rest] = chat(1, 'hi');
    const outside = [{ _meta: { ...first._meta, model: { file: '../m.json', digest: '0' } } }, ...rest];
    const old = readFileSync(golden(NEW, '02-approvals-and-tools'));
    const cwd = join(
      folder(t, { 'm.json': script('outside'), 'p/a.jsonl': jsonl(outside), 'p/old.jsonl': old }),
      'p',
    );
    for (const file of ['a.jsonl', 'old.jsonl'])
      t.match(await run(cwd, file, '--record', 'all'), { exitCode: 2, stderr: 'would lose them' }, file);
  },
);

t.test('replaces a damaged recording, and no other file', async (t) => {
  const others = {
    'test_a.py': 'def test(): pass\n',
    'data.jsonl': '{"id":1,"result":2}\n',
    'a.md': `# A\n${jsonl(chat(1, 'hi'))}`,
  };
  const cwd = folder(t, { ...others, 'merged.jsonl': `<<<<<<< HEAD\n${jsonl(chat(1, 'hi'))}=======\n` });
  for (const [file, text] of Object.entries(others)) {
    t.match(
      await run(cwd, file, '--record', 'all', '--codex', NEW),
      { exitCode: 2, stderr: 'not a recording' },
      file,
    );
    t.equal(readFileSync(join(cwd, file), 'utf8'), text);
  }
  t.match(await run(cwd, 'merged.jsonl', '--record', 'all', '--codex', NEW), { exitCode: 0 });
  t.match(await run(cwd, 'real.jsonl', '--record', 'real', '--codex', NEW), {
    exitCode: 0,
    stdout: 'scripted reply',
  });
  t.notOk(existsSync(join(cwd, 'real.jsonl')));
});

t.test('a test that fails while it is recorded hears what became of its script', async (t) => {
  const cwd = folder(t, { 'm.json': JSON.stringify([{ when: 'ho', steps: [{ say: 'first' }] }]) });
  const failing = ['sh', '-c', '"$@"; exit 3', 'sh', ...scripted([{ prompt: 'hi' }])];
  t.match(await tape(['run', 'a.jsonl', '--codex', NEW, '--model', 'm.json', '--', ...failing], { cwd }), {
    exitCode: 3,
    stderr: 'a.jsonl: No reply in the model script fits the prompt "hi"',
  });
});

t.test('a test with a fault goes on replaying while the variable records its suite again', async (t) => {
  const cwd = folder(t, { 'a.jsonl': jsonl(chat(1, 'hi')) });
  const args = ['run', 'a.jsonl', '--fault', 'will-retry', '--', ...scripted([{ prompt: 'hi' }])];
  t.match(await tape(args, { cwd, env: { CODEX_TAPE_RECORD: 'all' } }), { exitCode: 0, stdout: 're: hi' });
  t.match(await run(cwd, 'a.jsonl', '--fault', 'will-retry', '--record', 'all'), {
    exitCode: 2,
    stderr: 'this run would record',
  });
});

t.test('a test whose edit cuts it short leaves a shared recording whole', async (t) => {
  const edits = JSON.stringify([{ at: 'turn/start', error: { code: -32603, message: 'boom' } }]);
  const cwd = folder(t, { 'e.json': edits });
  const client = ['sh', '-c', '"$@"; true', 'sh', ...scripted([{ prompt: 'hi' }])];
  const flags = ['--record', 'all', '--codex', NEW];
  const refused = () => tape(['run', 'a.jsonl', ...flags, '--edits', 'e.json', '--', ...client], { cwd });
  t.match(await refused(), { exitCode: 0, stderr: 'Recorded a.jsonl' });
  t.match(await refused(), { exitCode: 0, stderr: 'Recorded a.jsonl' }, 'its own tape is recorded again');
  await run(cwd, 'a.jsonl', ...flags);
  t.match(await refused(), { exitCode: 0, stderr: 'Kept a.jsonl' });
  t.match(await run(cwd, 'a.jsonl', '--record', 'none'), { exitCode: 0, stdout: 'scripted reply' });
});
