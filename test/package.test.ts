import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import t from 'tap';
import { packagePath } from '../harness/files.ts';
import { folder, NEW, tape } from './support/cli.ts';

t.test('the packed product works in a project with no package.json', async (t) => {
  const cwd = folder(t, { 'Cargo.toml': '' });
  await tape(['init'], { cwd, reject: true });
  const workflow = readFileSync(join(cwd, '.github/workflows/codex-tape.yml'), 'utf8');
  t.match(
    workflow,
    /npm install --global \.\/\.github\/codex-tape\.tgz\n.*run test\/tapes\/ .* -- cargo test\n/s,
  );

  const home = folder(t);
  await execa('tar', ['-xzf', join(cwd, '.github/codex-tape.tgz'), '-C', home]);
  const root = join(home, 'package');
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' });
  t.same(
    files.filter((name) => /^(test|harness|bin)\b|\.test\./.test(name)),
    [],
  );
  t.match(readFileSync(join(root, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8'), /^commander\n.*Copyright/ms);

  // Only the declared dependencies can be found from there, as after npm install.
  const { bin, dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  for (const name of Object.keys(dependencies)) {
    mkdirSync(dirname(join(home, 'node_modules', name)), { recursive: true });
    symlinkSync(packagePath('node_modules', name), join(home, 'node_modules', name));
  }
  // Under Yarn's Plug'n'Play, require() cannot load an ES module.
  const env = { NODE_OPTIONS: '--no-experimental-require-module' };
  const installed = (...args) => execa(join(root, bin['codex-tape']), args, { cwd, env });
  await installed('record');
  t.match((await installed('show', `recordings/${NEW}/first-turn.jsonl`)).stdout, 'Hello, world.');
  t.match((await installed('check', '--format', 'junit')).stdout, 'failures="0"');
  await installed('show', '01-handshake-and-turn', '--html', 'page.html');
  t.match(readFileSync(join(cwd, 'page.html'), 'utf8'), 'turn/completed');
});

t.test('what users install runs on every Node that we name, since Yarn refuses it otherwise', async (t) => {
  const { packages } = JSON.parse(readFileSync(packagePath('package-lock.json'), 'utf8'));
  const ours = packages[''].engines.node;
  const narrower = Object.entries(packages).filter(
    ([, { dev, engines }]) => !dev && !semver.subset(ours, engines?.node ?? '*'),
  );
  t.same(
    narrower.map(([path]) => path),
    [],
  );
});
