import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import t from 'tap';
import { readCacheFile, writeCacheFile } from '../../harness/codex/cache-file.ts';
import { cachePath } from '../../harness/codex/cache-path.ts';
import { resolveRelease } from '../../harness/codex/release.ts';
import { CLI, folder, NEW, tape } from '../support/cli.ts';

const SCENARIO = `import { scenario } from 'codex-tape';
export default scenario('private', async ({ codex }) => void (await codex.request('thread/start', {})));`;

t.test('a cache file with any byte changed or cut off counts as missing', async (t) => {
  const file = join(folder(t), 'a/b');
  writeCacheFile(file, '["some","keys"]', 'stamp');
  t.equal(readCacheFile(file, 'stamp')?.toString(), '["some","keys"]');
  t.equal(readCacheFile(file, 'other'), undefined);
  const whole = readFileSync(file);
  const property = fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, flip) => {
    writeFileSync(file, flip === 0 ? whole.subarray(0, at) : whole.with(at, whole[at] ^ flip));
    return readCacheFile(file, 'stamp') === undefined;
  });
  t.doesNotThrow(() => fc.assert(property, { seed: 12, numRuns: 300 }));
});

t.test('the cache is private, mends itself, and need not be writable', async (t) => {
  await resolveRelease(NEW);
  const cwd = folder(t, { 'scenarios/mine.ts': SCENARIO });
  const cache = folder(t);
  const works = async (CODEX_TAPE_CACHE, commands = ['check', 'coverage']) => {
    for (const command of commands)
      t.match(
        await tape([command, '--codex', NEW], { cwd, env: { CODEX_TAPE_CACHE } }),
        { exitCode: 0 },
        command,
      );
  };
  mkdirSync(join(cache, 'releases'));
  symlinkSync(cachePath('releases', NEW), join(cache, 'releases', NEW));

  // Nobody, not even root, can write below a file.
  const kinds = ['bytecode', 'scenarios', 'schemas', 'settings'];
  const blocked = folder(t, Object.fromEntries(kinds.map((kind) => [kind, ''])));
  symlinkSync(join(cache, 'releases'), join(blocked, 'releases'));
  await works(blocked, ['record', 'coverage']);

  await works(cache);
  const files = kinds.flatMap((kind) =>
    readdirSync(join(cache, kind)).map((name) => join(cache, kind, name)),
  );
  t.same(new Set(files.map((file) => statSync(file).mode & 0o777)), new Set([0o600]));

  const damaged = files.map((file) => {
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(0, bytes.length >> 1));
    return bytes;
  });
  await works(cache);
  t.same(
    files.filter((file, index) => readFileSync(file).equals(damaged[index])),
    [],
  );
});

const NOBODY = ['--user', '--map-user=54321', '--map-group=54321'];
const { failed } = await execa('unshare', [...NOBODY, 'true'], { reject: false });

t.test(
  'a user who has no home can record and replay',
  { skip: failed && 'needs user namespaces' },
  async (t) => {
    const { binary } = await resolveRelease(NEW);
    const cwd = folder(t);
    const env = { HOME: undefined, XDG_CACHE_HOME: join(cwd, 'cache'), CI: undefined };
    const client = [
      'sh',
      '-c',
      `echo '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"a","version":"1"}}}' | codex app-server`,
    ];
    for (const flags of [
      ['--codex', binary],
      ['--record', 'none'],
    ]) {
      const args = [...NOBODY, process.execPath, CLI, 'run', 'a.jsonl', ...flags, '--', ...client];
      t.match(await execa('unshare', args, { cwd, env, reject: false }), { exitCode: 0 }, flags[0]);
    }
  },
);
