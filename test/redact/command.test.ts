import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { CLI, folder, jsonl, tape } from '../support/cli.ts';
import { delta, HOST_LINES, PLACES, PLANTED } from './planted.ts';

const CLEAN = '\uFEFF{"_note": "fine", "_t": 0.0}\r\n\r\n{"id": 1, "result": {}}';
const LEAKY =
  '{"_note": "fine"}\r\n\r\n{"_sent": {"id": 18446744073709551615, "result": "a@one.org"}, "_by": "me"}';
const REDACTED =
  '{"_note": "fine"}\n\n{"_sent":{"id":18446744073709551615,"result":"redacted-email-1@example.test"},"_by":"me"}\n';

const text = (...path) => readFileSync(join(...path), 'utf8');

t.test('--check names exactly the lines that redact changes, and neither prints a secret', async (t) => {
  const plants = Object.values(PLANTED);
  const lines = plants.flatMap(([plant], index) => [
    ...Object.values(PLACES).flatMap((place) => place(plant)),
    ...[plant.slice(0, 15), plant.slice(15), ' and so on'].map((part) => delta(part, `m${index}`)),
  ]);
  const before = jsonl([...lines, ...HOST_LINES]);
  const cwd = folder(t, { 'a.jsonl': before });

  const check = await tape(['redact', '--check', '--format', 'json', '.'], { cwd, all: true });
  t.equal(check.exitCode, 1);
  t.ok(text(cwd, 'a.jsonl') === before);

  const redact = await tape(['redact', 'a.jsonl'], { cwd, all: true });
  t.equal(redact.exitCode, 0);
  const [old, after] = [before.split('\n'), text(cwd, 'a.jsonl')];
  t.same(
    new Set(JSON.parse(check.stdout).findings.map(({ line }) => line)),
    new Set(after.split('\n').flatMap((line, index) => (line === old[index] ? [] : [index + 1]))),
  );
  t.same(
    plants.filter(([, secret]) => (after + check.all + redact.all).includes(secret)),
    [],
  );
  t.equal((await tape(['redact', '--check', 'a.jsonl'], { cwd })).exitCode, 0);
});

t.test('in place, a clean file and a broken one stay as they are', async (t) => {
  const broken = `${LEAKY}\n{"id":`;
  const cwd = folder(t, { 'broken.jsonl': broken, 'clean.jsonl': CLEAN, 'leaky é.jsonl': LEAKY });
  const check = await tape(['redact', '--check', 'broken.jsonl', 'clean.jsonl'], { cwd, all: true });
  t.match(check, { exitCode: 2, all: 'broken.jsonl:4: this line is cut off' });
  t.match(await tape(['redact', '.'], { cwd }), {
    exitCode: 2,
    stderr: 'broken.jsonl:4: this line is cut off',
  });
  t.same(
    readdirSync(cwd)
      .sort()
      .map((name) => text(cwd, name)),
    [broken, CLEAN, REDACTED],
  );
});

t.test('--out mirrors a folder, names one file, and overwrites no other input', async (t) => {
  const cwd = folder(t, { 'in/a.jsonl': CLEAN, 'in/sub/a.jsonl': LEAKY });
  await tape(['redact', 'in', '--out', 'out'], { cwd });
  await tape(['redact', 'in/sub/a.jsonl', '--out', 'new/one.jsonl'], { cwd });
  t.same(
    ['out/a.jsonl', 'out/sub/a.jsonl', 'new/one.jsonl'].map((name) => text(cwd, name)),
    [CLEAN, REDACTED, REDACTED],
  );
  const clash = await tape(['redact', 'in/a.jsonl', 'in/sub/a.jsonl', '--out', 'flat'], { cwd });
  t.match(clash, { exitCode: 2, stderr: 'would overwrite another recording' });
  t.equal(text(cwd, 'in/sub/a.jsonl'), LEAKY);
});

t.test('in a folder, .ndjson files are read and any other file is listed', async (t) => {
  const cwd = folder(t, { 'in/a.jsonl': CLEAN, 'in/b.ndjson': LEAKY, 'in/sub/c.log': LEAKY });
  const check = await tape(['redact', '--check', 'in'], { cwd });
  t.match(check, { exitCode: 1, stdout: /b\.ndjson:3[^]*c\.log[^]*2 checked, 1 not checked/ });
  t.match(await tape(['redact', 'in'], { cwd }), { exitCode: 0, stderr: 'c.log: skipped' });
  t.equal(text(cwd, 'in/b.ndjson'), REDACTED);
});

t.test("--check applies the project's rules", async (t) => {
  const cwd = folder(t, { 'a.jsonl': CLEAN, 'codex-tape.toml': '[[redact]]\nvalue = "fine"' });
  t.match(await tape(['redact', '--check', 'a.jsonl'], { cwd }), { exitCode: 1, stdout: 'a.jsonl:1' });
});

t.test('a write that the system cuts short leaves the file whole', async (t) => {
  const before = `${LEAKY}\n`.repeat(100);
  const cwd = folder(t, { 'a.jsonl': before });
  const limited = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, CLI, 'redact', 'a.jsonl'];
  t.match(await execa('sh', limited, { cwd, reject: false }), { exitCode: 2, stderr: 'cannot write it' });
  t.same(readdirSync(cwd), ['a.jsonl']);
  t.equal(text(cwd, 'a.jsonl'), before);
});
