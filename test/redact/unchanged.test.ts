import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { addFile } from '../../harness/index.ts';
import { checkFile } from '../../harness/redact/file.ts';
import { folder, NEW, tape } from '../support/cli.ts';
import { VALUES } from './forms.ts';
import { PLANTED } from './planted.ts';
import { SOURCE_LINES } from './sources.ts';

const SEED = Number(process.env.SEED ?? 1);
const joint = fc.constantFrom('\n', '\n', '\n\n', ' ', '\n  ');
const source = fc
  .array(fc.tuple(fc.constantFrom(...SOURCE_LINES), joint), { minLength: 1, maxLength: 30, size: 'max' })
  .map((parts) => `${parts.flat().join('').trimEnd()}\n`);
const TEXTS = [`${SOURCE_LINES.join('\n')}\n`, ...fc.sample(source, { seed: SEED, numRuns: 24 })];
const CUTS = fc.sample(fc.integer({ min: 3, max: 60 }), { seed: SEED, numRuns: TEXTS.length });

/** Sends some texts as a prompt, and prints the deltas and the completed messages of the turn. */
const CLIENT = `
const server = require('node:child_process').spawn('codex', ['app-server'], { stdio: ['pipe', 'pipe', 2] });
const send = (id, method, params) => server.stdin.write(JSON.stringify({ id, method, params }) + '\\n');
const input = JSON.parse(process.argv[2]).map((text) => ({ type: 'text', text }));
const [streamed, completed] = [{}, []];
send(1, 'initialize', { clientInfo: { name: 'test', version: '1' } });
require('node:readline').createInterface(server.stdout).on('line', (line) => {
  const { id, result, method, params } = JSON.parse(line);
  if (id === 1) send(2, 'thread/start', { cwd: process.cwd(), sandbox: 'danger-full-access', approvalPolicy: 'never' });
  if (id === 2) send(3, 'turn/start', { threadId: result.thread.id, input });
  if (method === 'item/agentMessage/delta') streamed[params.itemId] = (streamed[params.itemId] ?? '') + params.delta;
  if (method === 'item/completed' && params.item.type === 'agentMessage') completed.push(params.item.text);
  if (method === 'turn/completed') server.stdin.end(() => console.log(JSON.stringify([Object.values(streamed), completed])));
});`;

async function run(t, file, flags, files = {}, prompts = ['Write it']) {
  const cwd = folder(t, { 'client.cjs': CLIENT, ...files });
  const command = [process.execPath, 'client.cjs', JSON.stringify(prompts)];
  const text = (name) => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : undefined);
  const { exitCode, stdout, stderr } = await tape(['run', file, ...flags, '--', ...command], { cwd });
  return { exitCode, stdout, stderr, text };
}

async function record(t, steps, files, prompts) {
  const root = folder(t, { 'model.json': JSON.stringify([{ steps }]) });
  const file = join(root, 'a.jsonl');
  const flags = ['--record', 'all', '--codex', NEW, '--model', join(root, 'model.json')];
  const recorded = await run(t, file, flags, files, prompts);
  t.equal(recorded.exitCode, 0, recorded.stderr);
  const replay = (present = files) => run(t, file, ['--record', 'none', '--apply-files'], present, prompts);
  return { file, recorded, replay };
}

t.test('scripted source text comes back byte for byte, as a message and as a file', async (t) => {
  const steps = TEXTS.flatMap((text, index) => [
    { say: text.match(new RegExp(`[^]{1,${CUTS[index]}}`, 'gu')) },
    { patch: addFile(`src/${index}.txt`, text) },
  ]);
  const { file, replay } = await record(t, [...steps, { say: 'Done' }], {}, [TEXTS[1]]);
  t.same(checkFile(file, []), [], 'the check agrees without the script');
  t.match(await tape(['redact', file]), { stderr: 'nothing to hide' });

  const { exitCode, stdout, stderr, text } = await replay();
  t.equal(exitCode, 0, stderr);
  t.strictSame(JSON.parse(stdout), Array(2).fill([...TEXTS, 'Done']));
  t.strictSame(
    TEXTS.map((_, index) => text(`src/${index}.txt`)),
    TEXTS,
  );
});

t.test('a change fits a file with private lines, and a hidden value is never written', async (t) => {
  const update = (name) => `*** Begin Patch\n*** Update File: ${name}\n@@\n-v = 1\n+v = 2\n*** End Patch`;
  const files = {
    'a.txt':
      'by Jane Roe <jane@made-up-corp.io>\ncd /home/jane/x /workspace\nv = 1\npassword = "Kx7m Q2vLp9"\n',
    'crlf.txt': 'jane@made-up-corp.io\r\nv = 1\r\nend\r\n',
    'open.txt': '\uFEFFstart\nv = 1\nTOKEN=Kx7mQ2vLp9Rw4T',
    'old.txt': 'to jane@made-up-corp.io\n',
  };
  const key = `${'ghp'}_Zq7Lm2Xw9Rt4Vb6Nk1Hs8Jd3Fg5Pc0YaUeQi`;
  const steps = [
    ...['a.txt', 'crlf.txt', 'open.txt'].map((name) => ({ patch: update(name) })),
    { patch: '*** Begin Patch\n*** Delete File: old.txt\n*** End Patch' },
    { patch: addFile('new.txt', 'fresh') },
    { patch: addFile('key.txt', key) },
    { say: 'Done' },
  ];
  const { file, recorded, replay } = await record(t, steps, files);
  t.notMatch(readFileSync(file, 'utf8'), /jane|Kx7m|Zq7Lm/i);

  const names = [...Object.keys(files), 'new.txt'];
  const replayed = await replay();
  t.strictSame(names.map(replayed.text), names.map(recorded.text));
  t.match(replayed, { exitCode: 1, stderr: /hides a private value that the change writes to .*key\.txt/ });
  t.equal(replayed.text('key.txt'), undefined);

  const mine = { ...files, 'a.txt': 'v = 1\n', 'old.txt': 'my work\n', 'new.txt': 'my work\n' };
  const kept = ['a.txt', 'old.txt', 'new.txt'];
  t.strictSame(
    kept.map((await replay(mine)).text),
    kept.map((name) => mine[name]),
    'other files of these names are left alone',
  );
});

t.test('a client passes on its own recording, whatever its prompt holds', async (t) => {
  const prompts = [...SOURCE_LINES, ...Object.values(PLANTED).map(([text]) => text), ...TEXTS.slice(0, 5)];
  const { file, replay } = await record(t, [{ say: 'Done' }], {}, prompts);
  t.notMatch(readFileSync(file, 'utf8'), new RegExp(`${VALUES[0]}|okafor|wilhelmina`));
  t.same(checkFile(file, []), []);
  const { exitCode, stderr } = await replay();
  t.equal(exitCode, 0, stderr);
});
