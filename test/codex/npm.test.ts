import { createServer } from 'node:http';
import { join } from 'node:path';
import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import t from 'tap';
import { listen } from '../../harness/backend/listen.ts';
import { folder, tape } from '../support/cli.ts';

const DAY_MS = 24 * 3600 * 1000;
const AGES = { '9.1.0': 30, '9.2.0': 20, '9.3.0-alpha.1': 15, '9.3.0': 1 };

/** A registry whose releases are so many days old. Each holds an empty file in the place of the binary. */
async function registry(t) {
  const root = folder(t, { 'package/package.json': '{}', 'package/vendor/any/bin/codex': '' });
  await execa('tar', ['czf', 'codex.tgz', 'package'], { cwd: root });
  const each = (make) => Object.fromEntries(Object.keys(AGES).map((version) => [version, make(version)]));
  const server = createServer(({ url, headers }, response) => {
    if (url.endsWith('.tgz')) return response.end(readFileSync(join(root, 'codex.tgz')));
    const name = '@openai/codex';
    const versions = each((version) => ({
      name,
      version,
      dist: { tarball: `http://${headers.host}/${version}.tgz` },
    }));
    const time = each((version) => new Date(Date.now() - AGES[version] * DAY_MS));
    response.end(JSON.stringify({ name, 'dist-tags': { latest: '9.3.0' }, versions, time }));
  });
  const listener = await listen(server);
  t.teardown(() => listener.close());
  return listener.origin;
}

t.test(
  "real npm fetches in a pnpm project, and keeps to the project's rule on a release's age",
  async (t) => {
    const origin = await registry(t);
    // `min-release-age=7` is another way to write this, which only newer versions of npm know.
    const before = `before=${new Date(Date.now() - 7 * DAY_MS).toISOString()}`;
    const cwd = folder(t, {
      'package.json': JSON.stringify({ devEngines: { packageManager: { name: 'pnpm', onFail: 'error' } } }),
      '.npmrc': `@openai:registry=${origin}\nnoproxy=127.0.0.1\nupdate-notifier=false\n${before}\n`,
    });
    const env = { CODEX_TAPE_CACHE: join(cwd, 'cache'), npm_config_cache: join(cwd, 'npm') };
    const fetch = (version) => tape(['releases', '--fetch', version], { cwd, env });

    t.match(await fetch('latest'), { exitCode: 0, stdout: /releases\/9\.2\.0\// });
    t.match(await fetch('9.3.0'), { exitCode: 2, stderr: /with a date before.*min-release-age/s });
  },
);
