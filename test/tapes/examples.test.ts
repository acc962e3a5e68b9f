import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import t from 'tap';
import which from 'which';
import { packagePath } from '../../harness/files.ts';
import { tape } from '../support/cli.ts';

const cwd = packagePath('docs/examples');
const node = (...args) =>
  execa(process.execPath, args, { cwd, reject: false, env: { NO_COLOR: '1', CI: '1' } });

t.test('tap', async (t) => {
  t.match(await node('chat.tap.js'), { exitCode: 0, stdout: 'ok 1 - greets' });
});

t.test('vitest', async (t) => {
  const vitest = packagePath('test/clients/node_modules/vitest/vitest.mjs');
  t.match(await node(vitest, 'run', '--no-cache'), { exitCode: 0, stdout: '2 passed' });
});

t.test('Python', { skip: !which.sync('python3', { nothrow: true }) && 'needs python3' }, async (t) => {
  const args = ['run', 'chat.jsonl', '--model', 'model.json', '--', 'python3', 'test_chat.py'];
  t.match(await tape(args, { cwd }), { exitCode: 0, stderr: 'Ran 1 test' });
});

t.test('the guide shows the examples as they are', async (t) => {
  const guide = readFileSync(packagePath('docs/offline-tests.md'), 'utf8');
  for (const name of ['chat.tap.js', 'chat.spec.ts'])
    t.ok(guide.includes(readFileSync(`${cwd}/${name}`, 'utf8')), name);
});
