import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import which from 'which';
import { packagePath } from '../../harness/files.ts';
import { CLI, folder, NEW, tape } from '../support/cli.ts';
import { blocksOf } from '../support/docs.ts';

const EXAMPLES = packagePath('docs/examples');
const installed = (...names) => names.find((name) => which.sync(name, { nothrow: true }));
const PYTEST = installed('pytest-3', 'pytest');

const node = (...args) =>
  execa(process.execPath, args, { cwd: EXAMPLES, reject: false, env: { NO_COLOR: '1', CI: '1' } });

/** A copy of one example, with `codex-tape` on PATH. Recording is off, as in CI. */
function copyOf(t, example) {
  const root = folder(t);
  const [cwd, bin] = [join(root, example), join(root, 'bin')];
  cpSync(join(EXAMPLES, example), cwd, { recursive: true });
  mkdirSync(bin);
  symlinkSync(CLI, join(bin, 'codex-tape'));
  return { cwd, env: { CI: '1', PATH: bin + delimiter + process.env.PATH } };
}

t.test('tap', async (t) => {
  t.match(await node('chat.tap.js'), { exitCode: 0, stdout: 'ok 1 - greets' });
});

t.test('vitest', async (t) => {
  const vitest = packagePath('test/clients/node_modules/vitest/vitest.mjs');
  t.match(await node(vitest, 'run', '--no-cache'), { exitCode: 0, stdout: '4 passed' });
});

t.test('pytest', { skip: !PYTEST && 'needs pytest and pytest-xdist' }, async (t) => {
  const project = copyOf(t, 'python');
  const pytest = (args = [], flags = []) =>
    tape(['run', 'tapes/', '--model', 'model.json', ...flags, '--', PYTEST, '-q', ...args], project);
  const passed = (count) => ({ exitCode: 0, stdout: `${count} passed`, stderr: /^$/ });

  const whole = await pytest(['-rp'], ['--unused', 'report']);
  t.match(whole, passed(7), 'the whole suite, which opens every tape');
  const tests = whole.stdout.match(/(?<=^PASSED ).*/gm);
  t.match(await pytest([tests[1]]), passed(1), 'one test alone');
  t.match(await pytest([4, 1, 6, 2, 0, 5, 3].map((index) => tests[index])), passed(7), 'another order');
  t.match(await pytest(['-n', '2']), passed(7), 'parallel workers');
  t.match(await execa(PYTEST, ['-q', 'test_steered.py'], project), passed(5), 'the fixture, without `run`');

  const tapes = join(project.cwd, 'tapes');
  const before = readdirSync(tapes);
  const lost = before.find((name) => name.includes('test_greets'));
  rmSync(join(tapes, lost));
  t.match(await pytest(['test_chat.py'], ['--record', 'once', '--codex', NEW]), {
    exitCode: 0,
    stderr: new RegExp(`^Recorded tapes/${lost} on Codex ${NEW}\\.$`),
  });
  t.strictSame(readdirSync(tapes), before, 'a test with no tape records its own, and no other');
});

t.test('Go', { skip: !installed('go') && 'needs go' }, async (t) => {
  const args = ['run', 'testdata/', '--unused', 'report', '--', 'go', 'test', '-vet=off', '-shuffle=1'];
  t.match(await tape(args, copyOf(t, 'go')), { exitCode: 0, stdout: /^ok\s+example\.test\/chat/m });
});

t.test('the guides show the examples as they are', async (t) => {
  const sources = readdirSync(EXAMPLES, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(?:ts|py|go)$/.test(name))
    .map((name) => readFileSync(join(EXAMPLES, name), 'utf8'));
  const blocks = ['docs/offline-tests.md', 'docs/control.md'].flatMap((page) =>
    ['ts', 'python', 'go'].flatMap((language) => blocksOf(page, language)),
  );
  t.ok(blocks.length > 0);
  t.strictSame(
    blocks.filter((block) => !sources.some((source) => source.includes(block))),
    [],
  );
});
