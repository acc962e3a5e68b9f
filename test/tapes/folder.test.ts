import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { packagePath } from '../../harness/files.ts';
import { TapeNames, testNameOf } from '../../harness/tapes/names.ts';
import { folder, jsonl, NEW, tape } from '../support/cli.ts';
import { chat, scripted } from '../support/replay.ts';

t.jobs = 3;

/** A suite in which each test sends its own name as the prompt. With `&`, they run at once. */
function suite(tests, separator = ';') {
  const [node, client] = scripted();
  const steps = tests.map((test) => {
    const [name, prompt = name] = test.split('=');
    return `CODEX_TAPE_NAME=${name} "$0" "$1" '[[{"prompt":"${prompt}"}]]' ${separator}`;
  });
  return ['--', 'sh', '-c', `${steps.join(' ')} wait`, node, client];
}

const TAPES = { 'tapes/a.jsonl': jsonl(chat(1, 'a')), 'tapes/b.jsonl': jsonl(chat(1, 'b')) };
const run = (cwd, ...args) => tape(['run', 'tapes/', ...args], { cwd });
const listed = (cwd) => readdirSync(join(cwd, 'tapes')).sort();

t.test('one test, another order and parallel workers all pass, and a wrong test is named', async (t) => {
  const cwd = folder(t, TAPES);
  t.match(await run(cwd, ...suite(['b'])), { exitCode: 0, stdout: /^re: b$/, stderr: /^$/ });
  t.match(await run(cwd, ...suite(['b', 'a'])), { exitCode: 0, stdout: 're: b\nre: a' });
  t.match(await run(cwd, ...suite(['a', 'b'], '&')), { exitCode: 0 });
  const { exitCode, stdout } = await run(cwd, '--format', 'json', ...suite(['a', 'b=c']));
  t.equal(exitCode, 1);
  t.match(JSON.parse(stdout), {
    checked: ['tapes/a.jsonl', 'tapes/b.jsonl'],
    findings: [{ recording: 'tapes/b.jsonl', rule: 'differs' }],
  });
});

t.test('a run that opens no tape is not called passed', async (t) => {
  const { exitCode, stdout } = await run(folder(t, TAPES), '--format', 'markdown', '--', 'true');
  t.equal(exitCode, 0);
  t.match(stdout, 'Nothing was checked');
  t.notMatch(stdout, 'Passed');
});

t.test('a new test is recorded alone, with the script beside it', async (t) => {
  const say = (text) => JSON.stringify([{ steps: [{ say: text }] }]);
  const cwd = folder(t, { ...TAPES, 'tapes/c.model.json': say('own'), 'model.json': say('shared') });
  const args = ['--model', 'model.json', '--codex', NEW, ...suite(['a', 'c', 'd'])];
  t.match(await run(cwd, '--record', 'none', ...args), {
    exitCode: 2,
    stderr: /tapes\/c\.jsonl: there is no such recording/,
  });
  t.match(await run(cwd, ...args), { exitCode: 0, stdout: 're: a\nown\nshared' });
  t.equal(readFileSync(join(cwd, 'tapes/a.jsonl'), 'utf8'), TAPES['tapes/a.jsonl']);
  t.match(await run(cwd, '--record', 'none', ...args), { exitCode: 0, stdout: 're: a\nown\nshared' });
});

t.test('the release is looked up once for all the tapes', async (t) => {
  const [cwd, { binary }] = [folder(t), await resolveRelease(NEW)];
  const wrapper = `#!/bin/sh\n[ "$1" != --version ] || echo once >>"${cwd}/asked"\nexec "${binary}" "$@"\n`;
  writeFileSync(join(cwd, 'build'), wrapper, { mode: 0o700 });
  const tests = 'for name in a b; do CODEX_TAPE_NAME=$name codex --help; done';
  t.match(await run(cwd, '--record', 'real', '--codex', './build', '--', 'sh', '-c', tests), { exitCode: 0 });
  t.equal(readFileSync(join(cwd, 'asked'), 'utf8'), 'once\n');
});

t.test('--unused reports or deletes the recordings of tests that are gone, and nothing else', async (t) => {
  const others = {
    'tapes/own.jsonl': jsonl(chat(1, 'own')),
    'tapes/data.jsonl': '{"a":1}\n',
    'tapes/deeper/x.jsonl': jsonl(chat(1, 'x')),
  };
  const cwd = folder(t, { ...TAPES, ...others });
  const all = listed(cwd);
  const opener = `require(${JSON.stringify(packagePath('dist/index.cjs'))}).openTape('tapes/own.jsonl').then((tape) => tape.close())`;
  const [, ...tests] = suite(['a']);
  const command = ['--', 'sh', '-c', '"$0" -e "$1" && shift && "$@"', process.execPath, opener, ...tests];

  t.match(await run(cwd, '--unused', 'report', ...command), {
    exitCode: 1,
    stderr: /^tapes\/b\.jsonl {2}no test opened[^\n]*\n[^\n]*$/,
  });
  t.match(await run(cwd, '--unused', 'delete', '--', 'true'), { exitCode: 2, stderr: 'opened no tape' });
  t.equal(
    (await run(cwd, '--unused', 'delete', '--', 'sh', '-c', '"$@"; false', 'sh', ...tests)).exitCode,
    1,
  );
  t.equal((await run(cwd, '--unused', 'delete', ...suite(['a=wrong']))).exitCode, 1);
  t.strictSame(listed(cwd), all);
  t.match(await run(cwd, '--unused', 'delete', ...command), { exitCode: 0, stderr: 'Deleted tapes/b.jsonl' });
  t.strictSame(
    listed(cwd),
    all.filter((name) => name !== 'b.jsonl'),
  );
});

t.test('a tape that a test plays with serve is in use', async (t) => {
  const cwd = folder(t, TAPES);
  const serve = [process.execPath, packagePath('dist/codex-tape.cjs'), 'serve', 'tapes/a.jsonl'];
  await run(cwd, '--unused', 'delete', '--', 'sh', '-c', '"$@" </dev/null; true', 'sh', ...serve);
  t.strictSame(listed(cwd), ['a.jsonl']);
});

t.test("a folder's edit has to apply in one test, and a test's own edits take its place", async (t) => {
  const edit = (from, delta) => ({ at: 'item/agentMessage/delta', where: { delta: from }, merge: { delta } });
  const files = { 'edits.json': JSON.stringify([edit('re: a', 'A'), edit('re: b', 'B')]) };
  const cwd = folder(t, { ...TAPES, ...files });
  t.match(await run(cwd, '--edits', 'edits.json', ...suite(['a', 'b'])), { exitCode: 0, stdout: 'A\nB' });
  const own = folder(t, { ...TAPES, ...files, 'tapes/b.edits.json': JSON.stringify([edit('re: b', 'own')]) });
  t.match(await run(own, '--edits', 'edits.json', ...suite(['a', 'b'])), {
    exitCode: 1,
    stdout: 'A\nown',
    stderr: 'edit-unused',
  });
});

t.test('a mistake that concerns every test is refused before the command runs', async (t) => {
  const cwd = folder(t, TAPES);
  for (const flag of ['--fault', '--edits', '--account'])
    t.match(await run(cwd, flag, 'typo', '--', 'echo', 'ran'), { exitCode: 2, stdout: /^$/, stderr: 'typo' });
});

t.test("a test's name comes from its variable, and pytest's phases are one test", async (t) => {
  t.equal(testNameOf({ CODEX_TAPE_NAME: 'a', PYTEST_CURRENT_TEST: 'b (call)' }), 'a');
  t.equal(testNameOf({ PYTEST_CURRENT_TEST: 'a.py::b[x (call)] (teardown)' }), 'a.py::b[x (call)]');
  t.equal(testNameOf({}), 'default');
});

t.test('file names are safe and never collide, and each stays with its test', async (t) => {
  const parts = fc.constantFrom('a', 'A', '.', '..', '/', '\\', '::', ' ', 'é', '-', 'nul', 'x'.repeat(90));
  const tests = fc.uniqueArray(fc.array(parts, { minLength: 1, maxLength: 4 }).map((list) => list.join('')));
  const holds = (names) => {
    const fresh = new TapeNames('no-such-folder');
    const files = names.map((name) => fresh.take(name));
    const again = new TapeNames(folder(t, Object.fromEntries(files.map((file) => [`${file}.jsonl`, '']))));
    return (
      new Set(files.map((file) => file.toLowerCase())).size === names.length &&
      files.every((file) => /^(?!nul(\.|$))\w[\w.-]{0,120}$/i.test(file)) &&
      names.toReversed().every((name) => again.take(name) === files[names.indexOf(name)])
    );
  };
  t.doesNotThrow(() => fc.assert(fc.property(tests, holds), { seed: 1, numRuns: 200 }));
});
