import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { folder, tape } from '../support/cli.ts';
import { HELLO, lines, playerOf, recordingOf } from '../support/replay.ts';

const PROJECT = '/srv/checkout/app';

/** The path of the difference, if any, when a client opens a thread with these params. */
function differenceIn(recorded, live, { meta, project = PROJECT, cwd = project } = {}) {
  const recording = recordingOf([lines.meta(meta), ...lines.handshake(), ...lines.thread(1, 1, recorded)]);
  const { send } = playerOf(recording, { folders: { project, cwd } });
  return send(HELLO, { id: 1, method: 'thread/start', params: live }).finding?.path;
}

/** A recorded working directory, the live ones that stand for it, and those that do not. */
const DIRECTORIES = [
  ['/workspace', [PROJECT, `${PROJECT}/`], ['/', '/etc', '/srv/checkout', `${PROJECT}/src`, '/tmp/a1B2c3']],
  ['/workspace/pkg1', [`${PROJECT}/pkg1`], [PROJECT, `${PROJECT}/pkg2`, '/srv/pkg1']],
  ['/workspace/.tmp/run-a1B2c3', [`${PROJECT}/.tmp/run-Z9y8X7`], [`${PROJECT}/.tmp`]],
  [
    '/tmp/run-a1B2c3',
    [join(tmpdir(), 'other'), '/var/folders/ab/cd/T/x/y'],
    ['/', '/tmp', PROJECT, '/tmp/undefined'],
  ],
  [
    '/tmp/run-a1B2c3/repo',
    ['/tmp/run-Z9y8X7/repo', '/tmp/a/b/repo'],
    ['/tmp/run-Z9y8X7', '/tmp/run-Z9y8X7/other'],
  ],
  ['/home/user', [homedir()], ['/', PROJECT]],
  ['/home/user/work/monorepo', ['/srv/checkout', '/opt/monorepo'], ['/', '/etc', PROJECT]],
  ['/workspace-2', ['/tmp/run-Z9y8X7', '/srv/fixtures'], ['/', '/etc', '/tmp', PROJECT]],
  ['/etc', ['/etc'], ['/', '/usr', '/srv/checkout']],
];

t.test('the project stands for the project, and a temporary folder for a temporary one', async (t) => {
  for (const [recorded, right, wrong] of DIRECTORIES) {
    const paths = (cwd) => [
      differenceIn({ cwd: recorded }, { cwd }),
      differenceIn({}, {}, { meta: { cwd: recorded }, cwd }),
    ];
    for (const cwd of right) t.strictSame(paths(cwd), [undefined, undefined], `${recorded} is ${cwd}`);
    for (const cwd of wrong) t.strictSame(paths(cwd), ['params.cwd', 'cwd'], `${recorded} is not ${cwd}`);
  }
});

t.test(
  'a project in the temporary folder is no temporary folder, and may be reached by a link',
  async (t) => {
    const [project, link] = [folder(t), join(folder(t), 'link')];
    symlinkSync(project, link, 'junction');
    t.equal(differenceIn({ cwd: '/tmp/run-a1B2c3' }, { cwd: project }, { project }), 'params.cwd');
    t.equal(differenceIn({ cwd: '/workspace' }, { cwd: link }, { project }), undefined);
  },
);

t.test("a launch's folder matters only to a thread that names none", async (t) => {
  t.equal(differenceIn({ cwd: '/workspace' }, { cwd: PROJECT }, { cwd: '/' }), undefined);
  t.equal(differenceIn({ cwd: '.' }, { cwd: '.' }, { cwd: '/' }), 'cwd');
});

t.test("a golden, or another tool's file, takes any folder", async (t) => {
  for (const meta of [{ scenario: 'a-scenario' }, { format: undefined }, { cmd: undefined }]) {
    t.equal(differenceIn({ cwd: '/workspace' }, { cwd: '/etc' }, { meta }), undefined);
    t.equal(differenceIn({}, {}, { meta, cwd: '/etc' }), undefined);
  }
});

t.test(
  'a random name that reads like a word is told by how it was made',
  { skip: process.platform === 'win32' },
  async (t) => {
    const parent = mkdtempSync(join(folder(t), 'x'));
    const recorded = { text: `/tmp${parent.slice(tmpdir().length)}/run-banana` };
    mkdirSync(join(parent, 'run-tomato'), { mode: 0o700 });
    t.equal(differenceIn(recorded, { text: join(parent, 'run-tomato') }), undefined);
    t.equal(differenceIn(recorded, { text: join(parent, 'run-potato') }), 'params.text');
  },
);

t.test('exec has to run in its recorded folder, unless it names one', async (t) => {
  const exec = (...args) => [lines.meta({ cmd: ['codex', 'exec', ...args] }), { _note: { exit: 0 } }];
  const text = (recorded) => recorded.map((line) => `${JSON.stringify(line)}\n`).join('');
  const cwd = folder(t, {
    'here.jsonl': text(exec('hi')),
    'named.jsonl': text(exec('-C', '/workspace', 'hi')),
  });
  const run = (file, script) => tape(['run', file, '--record', 'none', '--', 'sh', '-c', script], { cwd });
  t.match(await run('here.jsonl', 'cd / && codex exec hi'), {
    exitCode: 1,
    stderr: /working directory for Codex differs/,
  });
  t.equal((await run('here.jsonl', 'codex exec hi')).exitCode, 0);
  t.equal((await run('named.jsonl', 'p=$(pwd -P); cd / && codex exec -C "$p" hi')).exitCode, 0);
});
