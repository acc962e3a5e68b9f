import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { workflowFor } from '../../harness/cli/starter/templates.ts';
import { packagePath } from '../../harness/files.ts';
import { folder, NEW, tape } from '../support/cli.ts';

const WORKFLOW = '.github/workflows/codex-tape.yml';
const manifest = (fields) => JSON.stringify({ devDependencies: { 'codex-tape': '*' }, ...fields });

async function init(t, files) {
  const cwd = folder(t, files);
  await tape(['init'], { cwd, reject: true });
  return { cwd, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

t.test('a project that depends on codex-tape runs its own copy, from its own lock file', async (t) => {
  const { cwd, read } = await init(t, { 'package.json': manifest(), 'package-lock.json': '{}' });
  t.match(read(WORKFLOW), 'npm ci\n');
  t.match(
    read(WORKFLOW),
    'npx --no-install codex-tape run test/tapes/ --model test/tapes/model.json -- npm test\n',
  );
  t.notOk(existsSync(join(cwd, '.github/codex-tape.tgz')));
});

t.test("the workflow's own lines record a tape for each test, replay them and check a release", async (t) => {
  const test = `import { ask } from ${JSON.stringify(pathToFileURL(packagePath('docs/examples/client.js')))};
    for (process.env.CODEX_TAPE_NAME of ['one', 'two'])
      if ((await ask('Say hello')) !== 'Hello, world.') process.exit(1);`;
  const { cwd, read } = await init(t, {
    'package.json': manifest({ scripts: { test: 'node tests/test.mjs' } }),
    'tests/test.mjs': test,
  });
  const step = (name, env) => {
    const [, line] = new RegExp(`codex-tape (${name} [^|\n]*)`).exec(read(WORKFLOW));
    return tape(line.replace('latest', NEW).trim().split(' '), { cwd, env });
  };
  t.match(await step('run'), { exitCode: 0 });
  t.same(readdirSync(join(cwd, 'tests/tapes')), ['model.json', 'one.jsonl', 'two.jsonl']);
  t.match(await step('redact'), { exitCode: 0 });
  t.match(await step('run', { CI: '1' }), { exitCode: 0, stderr: /^$/ });
  t.match(await step('check', { CI: '1' }), { exitCode: 0, stdout: `## The tests pass on Codex ${NEW}.` });
});

t.test('follows an existing config, and does not wrap tests that already use codex-tape', async (t) => {
  const { read } = await init(t, {
    'package.json': manifest({ scripts: { test: 'codex-tape run a${{x}}/ -- tap' } }),
    'codex-tape.toml': 'scenarios = "test/s"\n',
  });
  t.match(read('test/s/first-turn.ts'), 'export default scenario');
  t.match(read(WORKFLOW), '  npm test\n');
  t.match(read(WORKFLOW), `--format github 'a$''{{x}}/'`);
  t.match(read(WORKFLOW), 'codex-tape check --codex latest --format markdown -- npm test | tee');
});

t.test('overwrites nothing, not even through a link that leads nowhere', async (t) => {
  const files = { 'codex-tape.toml': '# mine\n', [WORKFLOW]: 'mine', 'scenarios/_helper.ts': '' };
  const cwd = folder(t, files);
  symlinkSync(join(cwd, 'elsewhere'), join(cwd, 'scenarios/first-turn.ts'));
  const { stdout } = await tape(['init'], { cwd, reject: true });
  t.equal(stdout.match(/^Kept/gm).length, 3);
  for (const [name, text] of Object.entries(files)) t.equal(readFileSync(join(cwd, name), 'utf8'), text);
  t.notOk(existsSync(join(cwd, 'elsewhere')));
});

t.test('says which file it cannot write', async (t) => {
  const cwd = folder(t);
  writeFileSync(join(cwd, 'scenarios'), '');
  t.match(await tape(['init'], { cwd }), { exitCode: 2, stderr: 'first-turn.ts: cannot write it' });
});

t.test('this project uses the same workflow', async (t) => {
  t.equal(
    readFileSync(packagePath(WORKFLOW), 'utf8'),
    workflowFor({
      install: ['npm ci'],
      tape: 'npx --no-install codex-tape',
      test: 'npm test',
      check: 'npx --no-install codex-tape check --codex latest --format markdown',
      recordings: 'recordings',
    }),
  );
});
