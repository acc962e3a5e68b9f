import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { createScratch } from '../../harness/codex/scratch.ts';
import { CLI, folder, golden, NEW, tape } from '../support/cli.ts';
import { processesWith, until } from '../support/codex.ts';

const RUN = ['run', golden(NEW, '06-probe-recipe'), '--'];
const NAMESPACE = ['unshare', '--user', '--map-root-user', '--pid', '--fork', '--mount-proc'];
const { failed: hasNoNamespaces } = await execa(NAMESPACE[0], [...NAMESPACE.slice(1), 'true'], {
  reject: false,
});
const needsNamespaces = { skip: hasNoNamespaces && 'needs PID namespaces' };

/** A run whose command has started a daemon and now waits. */
async function waitingRun(t, TMPDIR, wrapper = []) {
  const [program, ...args] = [...wrapper, process.execPath, CLI, ...RUN];
  const command = ['sh', '-c', 'setsid sleep 300 >/dev/null 2>&1 & echo up; read line'];
  const run = execa(program, [...args, ...command], { env: { TMPDIR }, reject: false });
  t.teardown(() => run.kill('SIGKILL'));
  await once(run.stdout, 'data');
  return { run };
}

t.test('after SIGKILL the folder and its processes go, with no further run', async (t) => {
  const TMPDIR = folder(t);
  const { run } = await waitingRun(t, TMPDIR);
  t.equal(readdirSync(TMPDIR).length, 1);
  run.kill('SIGKILL');
  await until('the clean-up', () => readdirSync(TMPDIR).length + processesWith(TMPDIR).length === 0);
});

t.test("a run in another PID namespace leaves a live run's folder alone", needsNamespaces, async (t) => {
  const TMPDIR = folder(t);
  await waitingRun(t, TMPDIR);
  const live = readdirSync(TMPDIR);
  const [program, ...args] = [...NAMESPACE, process.execPath, CLI, ...RUN, 'true'];
  t.match(await execa(program, args, { env: { TMPDIR }, reject: false }), { stderr: 'never-spawned' });
  t.same(readdirSync(TMPDIR), live);
});

t.test('the next run removes what a stopped container left, and nothing else', needsNamespaces, async (t) => {
  const TMPDIR = folder(t, { 'codex-tape-abcdef/notes.txt': 'mine' });
  const { run } = await waitingRun(t, TMPDIR, [...NAMESPACE, '--kill-child']);
  run.kill('SIGKILL');
  await until('the end of the container', () => processesWith(TMPDIR).length === 0);
  t.equal(readdirSync(TMPDIR).length, 2);
  await tape([...RUN, 'true'], { env: { TMPDIR } });
  t.same(readdirSync(TMPDIR), ['codex-tape-abcdef']);
});

t.test('a folder that is removed takes its watchdog along, however long its path is', async (t) => {
  const parent = join(folder(t), 'long'.repeat(40));
  const scratch = createScratch(parent);
  await until('the watchdog', () => processesWith(scratch.root).length === 1);
  t.same(readdirSync(join(parent, '..')), [basename(parent)]);
  scratch.remove();
  t.notOk(existsSync(scratch.root));
  await until('its end', () => processesWith(scratch.root).length === 0);
});

t.test('a path that cannot be made gives an error', { skip: process.platform !== 'linux' }, async (t) => {
  t.throws(() => createScratch('/proc/x/y'), {
    code: 'io',
    message: /^\/proc\/x\/y: cannot make this folder/,
  });
  const file = golden(NEW, '06-probe-recipe');
  t.match(await tape(['redact', file, '--out', '/proc/x/a.jsonl']), { exitCode: 2, stderr: 'cannot make' });
  t.match(await tape(['releases', '--fetch', '9.9.9'], { env: { CODEX_TAPE_CACHE: '/proc/x' } }), {
    exitCode: 2,
    stderr: 'cannot make',
  });
});
