import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { cachePath } from '../../harness/codex/cache-path.ts';
import { resolveRelease } from '../../harness/codex/release.ts';
import { golden, OLD, tape } from '../support/cli.ts';
import { here, isRunning, project } from './support.ts';

const skip = !process.env.THROWAWAY_HOME && 'writes into the real home, which THROWAWAY_HOME=1 allows';

/** It ends at once, and leaves a child with no living parent. */
const DAEMON = `
  const daemon = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 600_000)'], { detached: true, stdio: 'ignore' });
  daemon.unref();
  console.log(String(daemon.pid));`;

function plantSkill(t, name, text) {
  const folder = join(homedir(), '.agents', 'skills', name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'SKILL.md'), text);
  t.teardown(() => rmSync(folder, { recursive: true }));
}

t.test('a recording holds nothing of the real home, and leaves nothing behind', { skip }, async (t) => {
  const skill = (name) => `---\nname: ${name}\ndescription: About ${name}\n---\n`;
  plantSkill(t, 'zebra-merger', skill('zebra-merger'));
  plantSkill(t, 'zebra-broken', 'This one has no front matter, so Codex logs its path.');
  const { options, path, leftBehind } = project(t, {
    'model.json': readFileSync(here('model.json')),
    '.agents/skills/ours/SKILL.md': skill('ours'),
  });
  const requests = [
    ['skills/list', {}],
    ['windowsSandbox/setupStart', { mode: 'elevated' }],
    [
      'command/exec',
      { command: ['node', '-e', DAEMON], sandboxPolicy: { type: 'dangerFullAccess' }, timeoutMs: 120_000 },
    ],
  ];
  const client = ['--', 'node', here('client.js'), JSON.stringify(requests)];
  const recorded = await tape(
    ['run', 'chat.jsonl', '--codex', OLD, '--model', 'model.json', ...client],
    options,
  );
  t.equal(recorded.exitCode, 0, recorded.stderr);
  t.notMatch(recorded.stderr, 'tried to reach');

  const [skills, setup, command] = JSON.parse(recorded.stdout);
  t.ok(skills.result.data[0].skills.some(({ name }) => name === 'ours'));
  t.notMatch(recorded.stdout + recorded.stderr + readFileSync(path('chat.jsonl'), 'utf8'), /zebra/);
  t.match(setup.error.message, 'codex-tape stops it');
  t.match(command.result.stdout, /^\d+\s*$/);
  t.notOk(isRunning(Number(command.result.stdout)));
  t.strictSame(leftBehind(), []);

  rmSync(path('notes', 'done'), { recursive: true });
  const replayed = await tape(['run', 'chat.jsonl', '--apply-files', ...client], options);
  t.equal(replayed.exitCode, 0, replayed.stderr);
  t.equal(readFileSync(path('notes', 'done', 'copy.txt'), 'utf8'), 'Ship it\n');
});

t.test('a recording from Linux is re-driven, command and patch included', async (t) => {
  const { options, leftBehind } = project(t);
  const { stdout, stderr } = await tape(['check', here('made-on-linux.jsonl'), '--codex', OLD], options);
  t.match(stderr, 'same (re-driven)');
  t.notMatch(stdout, 'not reproduced');
  t.strictSame(leftBehind(), []);
});

t.test("npm's codex.cmd gives way to the binary", async (t) => {
  const { binary } = await resolveRelease(OLD);
  const shim = join(cachePath('releases', OLD), 'codex.cmd');
  writeFileSync(shim, '@"%_prog%"  "%dp0%\\node_modules\\@openai\\codex\\bin\\codex.js" %*\r\n');
  t.teardown(() => rmSync(shim));
  t.match(await resolveRelease(shim), { version: OLD, binary });
});

t.test('a scenario that leaves CODEX_HOME unset is not run', async (t) => {
  const hadHome = existsSync(join(homedir(), '.codex'));
  const { stdout, exitCode } = await tape(
    ['check', golden(OLD, '09-env-sensitivity'), '--codex', OLD],
    project(t).options,
  );
  t.equal(exitCode, 2);
  t.match(stdout, /Codex on Windows uses your real \.codex folder/);
  t.equal(existsSync(join(homedir(), '.codex')), hadHome);
});
