import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import t from 'tap';
import { listen } from '../../harness/backend/listen.ts';
import { resolveRelease } from '../../harness/codex/release.ts';
import { temporaryFolderOutsideRepositories } from '../../harness/codex/repository.ts';
import { CLI, folder, NEW, tape } from '../support/cli.ts';
import { executable, play, processesWith, until } from '../support/codex.ts';

const source = (body, options = '{}') => `import { scenario } from 'codex-tape';
export default scenario('claim', ${options}, async ({ codex, model }) => {
  const thread = await codex.startThread({ approvalPolicy: 'never', sandbox: 'danger-full-access' });
  ${body}
});`;

const saying = (text) =>
  source(`const text: string = '${text}'; model.reply({ say: text }); await thread.runTurn('Hi');`);

/** Below a `.git`, a stage would not be made in the `TMPDIR` that these tests watch. */
const OUTSIDE = temporaryFolderOutsideRepositories();

function project(t, scenario) {
  const files = { 'scenarios/mine.ts': scenario, 'tmp/.keep': '', 'user/.codex/config.toml': 'not toml' };
  const root = folder(t, files, OUTSIDE);
  const env = { TMPDIR: join(root, 'tmp'), CODEX_HOME: join(root, 'user/.codex') };
  return {
    root,
    golden: join(root, 'recordings', NEW, 'mine.jsonl'),
    run: (command) => tape([command, '--codex', NEW], { cwd: root, env }),
    rewrite: (text) => writeFileSync(join(root, 'scenarios/mine.ts'), text),
    stages: () => readdirSync(env.TMPDIR).filter((name) => name.startsWith('codex-tape-')),
    strays: () => processesWith(`HOME=${env.TMPDIR}`),
  };
}

t.test(
  "a user's scenario is recorded with no build step, and the golden changes only when it must",
  async (t) => {
    const { root, golden, run, rewrite, stages } = project(t, saying('One'));
    t.match(await run('record'), { exitCode: 0, stdout: '1 new' });
    const first = { text: readFileSync(golden, 'utf8'), time: statSync(golden).mtimeMs };
    t.match(await run('record'), { exitCode: 0, stdout: '1 unchanged' });

    rewrite(source(`await thread.runTurn('Unscripted');`));
    t.match(await run('record'), {
      exitCode: 1,
      stderr: 'the model has no reply for the prompt "Unscripted"',
    });
    t.same({ text: readFileSync(golden, 'utf8'), time: statSync(golden).mtimeMs }, first);

    rewrite(saying('Two'));
    t.match(await run('check'), { exitCode: 1, stdout: /"One".*golden\n.*"Two".*fresh/ });
    t.match(await run('record'), { exitCode: 0, stdout: '1 updated' });
    t.same([stages(), readdirSync(join(root, 'user/.codex'))], [[], ['config.toml']]);
  },
);

t.test('an empty .git in the temporary folder, as a killed sandbox leaves, changes nothing', async (t) => {
  const TMPDIR = folder(t);
  mkdirSync(join(TMPDIR, '.git'));
  t.match(await tape(['check', '02-approvals-and-tools', '--codex', NEW], { env: { TMPDIR } }), {
    exitCode: 0,
  });
});

t.test('a file that is not a scenario is named', async (t) => {
  t.match(await project(t, 'export const x = 1;').run('record'), {
    exitCode: 2,
    stderr: 'mine.ts: its default export is not a scenario',
  });
  t.match(await project(t, 'export default (').run('record'), {
    exitCode: 2,
    stderr: 'mine.ts: cannot load',
  });
});

const WITH_DAEMON = `model.reply({ run: 'setsid sleep 600 & touch "$HOME/../../running"; sleep 600' });
  await (await thread.startTurn('Hi')).waitFor('never/comes');`;

t.test('a wait that times out is named, and nothing is left running', async (t) => {
  const { root, golden, run, stages, strays } = project(t, source(WITH_DAEMON, '{ timeoutMs: 4000 }'));
  t.match(await run('record'), {
    exitCode: 1,
    stderr: 'waited 4 s for never/comes; its last notification was',
  });
  t.ok(existsSync(join(root, 'tmp/running')));
  await until('the commands to end', () => strays().length === 0);
  t.same([stages(), existsSync(golden)], [[], false]);
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  t.test(`nothing is left after ${signal}`, async (t) => {
    const { root, run, stages, strays } = project(t, source(WITH_DAEMON));
    const recording = run('record');
    await until('the command', () => existsSync(join(root, 'tmp/running')));
    recording.kill(signal);
    t.equal((await recording).signal, signal);
    if (signal === 'SIGKILL') await until('the watchdog', () => stages().length === 0);
    await until('the commands to end', () => strays().length === 0);
    t.same(stages(), []);
  });
}

t.test('a port that another program holds stops the scenario before Codex starts', async (t) => {
  const other = await listen(createServer());
  t.teardown(() => other.close());
  const ports = [Number(new URL(other.origin).port)];
  await t.rejects(
    play({ ports }, async () => t.fail('it ran')),
    { code: 'unavailable', message: `holds port ${ports[0]}` },
  );
});

t.test('retry starts afresh, and does nothing in the last attempt', async (t) => {
  const workspaces = new Set();
  const run = await play({ attempts: 3 }, async ({ workspace, retry, step }) => {
    workspaces.add(workspace);
    retry();
    step('kept');
  });
  t.equal(workspaces.size, 3);
  t.same([run.failure, run.recording.processes.length], [undefined, 1]);
});

const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;

t.test(
  'a full disk is named as such, and not as drift',
  { skip: !canMount && 'needs mount namespaces' },
  async (t) => {
    const TMPDIR = folder(t, {}, OUTSIDE);
    const line = 'mount -t tmpfs -o size=64k none "$TMPDIR" && exec "$@"';
    const check = [process.execPath, CLI, 'check', '08-logged-out-turn-end', '--codex', NEW];
    await resolveRelease(NEW);
    const { status, stderr } = spawnSync('unshare', ['-rm', 'sh', '-c', line, 'sh', ...check], {
      env: { ...process.env, TMPDIR },
      encoding: 'utf8',
    });
    t.match({ status, stderr }, { status: 2, stderr: 'the disk is too full' });
  },
);

t.test('a run is made again when its output reaches the model and not the wire', async (t) => {
  const release = await resolveRelease(NEW);
  const root = folder(t);
  const lose = `sed -u 's/"aggregatedOutput":"[^"]*"/"aggregatedOutput":null/'`;
  const script = `mkdir ${root}/once 2>/dev/null || exec ${release.binary} "$@"\n${release.binary} "$@" | ${lose}`;
  let runs = 0;
  const { recording } = await play(
    {},
    async ({ codex, model }) => {
      runs++;
      model.reply({ run: 'echo printed' });
      await (await codex.startThread({ sandbox: 'danger-full-access' })).runTurn('Print');
    },
    { release: { ...release, binary: executable(root, 'codex', script) } },
  );
  t.equal(runs, 2);
  t.match(JSON.stringify(recording), '"aggregatedOutput":"printed');
});
