import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import t from 'tap';
import { cachePath } from '../../harness/codex/cache-path.ts';
import { resolveRelease } from '../../harness/codex/release.ts';
import { isolationSettings } from '../../harness/codex/settings.ts';
import { folder, NEW, OLD, tape } from '../support/cli.ts';
import { executable, until } from '../support/codex.ts';

/** An npm that lays out a release as the real one does, but ends only once the test says so. */
function slowNpm(t) {
  const root = folder(t, { '.npmrc': 'registry=http://mirror.invalid' });
  executable(
    root,
    'npm',
    `[ "$1" = prefix ] && echo ${root} && exit
while [ "$1" != --prefix ]; do shift; done
cp "$2/.npmrc" ${root}/seen
bin="$2/node_modules/@openai/codex-any/vendor/moved/again"; mkdir -p "$bin"; echo >> ${root}/started
until [ -e ${root}/go ] || [ ! -d "$bin" ]; do sleep 0.02; done; touch "$bin/codex"`,
  );
  const env = { PATH: root + delimiter + process.env.PATH, CODEX_TAPE_CACHE: join(root, 'cache') };
  const started = () => (existsSync(join(root, 'started')) ? readFileSync(join(root, 'started')).length : 0);
  return {
    root,
    env,
    started,
    finish: () => executable(root, 'go', ''),
    cached: () => readdirSync(join(root, 'cache/releases')),
  };
}

t.test('two runs can fetch one release at once', async (t) => {
  const { root, env, started, finish, cached } = slowNpm(t);
  const runs = [1, 2].map(() => tape(['releases', '--fetch', '9.9.9'], { env }));
  await until('both downloads', () => started() === 2);
  finish();
  const [first, second] = await Promise.all(runs);
  t.same([first.exitCode, second.exitCode], [0, 0]);
  t.equal(first.stdout, second.stdout);
  t.ok(existsSync(first.stdout));
  t.match(first.stderr, 'Fetching Codex 9.9.9');
  t.match(readFileSync(join(root, 'seen'), 'utf8'), 'mirror.invalid', "the project's npm settings apply");
  t.notOk(existsSync(join(root, 'cache/releases/9.9.9/.npmrc')));
  t.same(cached(), ['9.9.9']);

  t.match((await tape(['releases'], { env })).stdout, /^9\.9\.9 .*codex$/);
  await tape(['releases', '--prune'], { env });
  t.same(cached(), []);
});

t.test('a killed fetch is never taken for a release, and is cleared away', async (t) => {
  const { env, started, finish, cached } = slowNpm(t);
  const run = tape(['releases', '--fetch', '9.9.9'], { env });
  await until('the download', () => started() === 1);
  run.kill('SIGKILL');
  await run;
  t.equal((await tape(['releases'], { env })).stdout, '');
  await until('the clean-up', () => cached().length === 0);
  finish();
  t.equal((await tape(['releases', '--fetch', '9.9.9'], { env })).exitCode, 0);
  t.same(cached(), ['9.9.9']);
});

t.test("a path is asked for its version, and npm's shim gives way to the binary", async (t) => {
  const { binary } = await resolveRelease(OLD);
  t.match(await resolveRelease(cachePath('releases', OLD, 'node_modules/.bin/codex')), {
    version: OLD,
    binary,
  });
  await t.rejects(resolveRelease('/no/such/codex'), { code: 'no-codex' });
  await t.rejects(resolveRelease(executable(folder(t), 'codex', 'echo hello')), /it said: hello/);
});

t.test('a release gets only the optional settings that it knows', async (t) => {
  const urls = { model: 'http://127.0.0.1:9/v1', account: 'http://127.0.0.1:9' };
  const features = async (version) => (await isolationSettings(await resolveRelease(version)))(urls).features;
  t.equal((await features(OLD)).unbounded_connection_retries, undefined);
  t.equal((await features(NEW)).unbounded_connection_retries, false);

  const strict = executable(
    folder(t),
    'codex',
    'echo "config.toml: unknown field chatgpt_base_url" >&2; exit 1',
  );
  await t.rejects(isolationSettings({ version: '9.9.9', binary: strict, key: 'strict' }), {
    code: 'isolation',
  });
});
