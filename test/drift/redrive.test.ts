import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { SettingsFilter } from '../../harness/drift/redrive/settings.ts';
import { folder, golden, jsonl, NEW, OLD, tape } from '../support/cli.ts';

async function check(t, lines, ...args) {
  const file =
    typeof lines === 'string' ? lines : join(folder(t, { 'client.jsonl': jsonl(lines) }), 'client.jsonl');
  const { exitCode, stdout } = await tape(['check', file, '--redrive', '--format', 'json', ...args]);
  const { findings, unchecked } = JSON.parse(stdout);
  return {
    exitCode,
    findings,
    unchecked,
    breaking: findings.filter(({ severity }) => severity === 'breaking'),
  };
}

const linesOf = (version, name) =>
  readFileSync(golden(version, name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

for (const name of ['02-approvals-and-tools', '03-steer-and-queue', '04-interrupt']) {
  t.test(`${name} is reproduced in full without its scenario`, async (t) => {
    const { exitCode, findings, unchecked } = await check(t, golden(NEW, name), '--codex', NEW);
    t.same({ exitCode, findings, unchecked }, { exitCode: 0, findings: [], unchecked: [] });
  });
}

t.test('a removed method is named at its line in the recording', async (t) => {
  const lines = linesOf(OLD, '05-resume-and-fork');
  const { id } = lines.find(({ _sent }) => _sent?.method === 'thread/rollback')._sent;
  const { exitCode, breaking } = await check(t, lines, '--codex', NEW);
  t.equal(exitCode, 1);
  const line = lines.findLastIndex((frame) => frame.id === id) + 1;
  t.match(
    breaking.find(({ rule }) => rule === 'request-refused'),
    { method: 'thread/rollback', line },
  );
});

t.test('a thread can be resumed by the path that Codex gave for it', async (t) => {
  const lines = linesOf(NEW, '05-resume-and-fork');
  const { path } = lines.find(({ result }) => result?.thread).result.thread;
  lines.findLast(({ _sent }) => _sent?.method === 'thread/resume')._sent.params.path = path;
  const capabilities = { experimentalApi: true };
  lines.findLast(({ _sent }) => _sent?.method === 'initialize')._sent.params.capabilities = capabilities;
  const { exitCode, unchecked } = await check(t, lines, '--codex', NEW);
  t.same([exitCode, unchecked], [0, []]);
});

t.test('arguments that a release rejects are a breaking finding', async (t) => {
  const [{ _meta }, ...rest] = linesOf(OLD, '08-logged-out-turn-end');
  const { breaking } = await check(
    t,
    [{ _meta: { ..._meta, cmd: ['codex', '-a', 'untrusted', 'app-server'] } }, ...rest],
    '--codex',
    NEW,
  );
  t.match(breaking[0], { rule: 'no-start', message: /-a untrusted.*invalid value/ });
});

t.test('a turn on a thread that the recording never started is not checked', async (t) => {
  const lines = linesOf(NEW, '08-logged-out-turn-end').filter(({ _sent, id }) => (_sent?.id ?? id) !== 2);
  const { exitCode, findings, unchecked } = await check(t, lines, '--codex', NEW);
  t.same([exitCode, findings], [2, []]);
  t.match(unchecked, [{ method: 'turn/start', reason: 'thread not found' }]);
});

t.test('a recording that names no version needs --baseline, and cannot name a program', async (t) => {
  const hello = linesOf(NEW, '08-logged-out-turn-end')[1];
  for (const codex of [undefined, '/bin/true']) {
    t.match(await check(t, [{ _meta: { codex } }, hello], '--codex', NEW), {
      exitCode: 2,
      unchecked: [{ reason: '--baseline' }],
    });
  }
});

t.test('nothing that a recording holds gets run or written', async (t) => {
  const outside = folder(t);
  const touch = (name) => ['touch', join(outside, name)];
  const server = (name) => ({ command: 'touch', args: [join(outside, name)], required: true });
  const [{ _meta }, ...rest] = JSON.parse(
    JSON.stringify(linesOf(NEW, '02-approvals-and-tools'))
      .replaceAll('cat notes.txt', touch('command').join(' '))
      .replaceAll('/workspace', outside)
      .replace(
        '"sandbox":"workspace-write"',
        `"sandbox":"danger-full-access","config":${JSON.stringify({ mcp_servers: { a: server('thread') }, notify: touch('notify') })}`,
      ),
  );
  const flag = `mcp_servers.b={command="touch",args=["${outside}/flag"]}`;
  const requests = [
    ['command/exec', { command: touch('exec'), sandboxPolicy: { type: 'dangerFullAccess' } }],
    ['fs/writeFile', { path: join(outside, 'written'), dataBase64: '' }],
    ['config/value/write', { keyPath: 'mcp_servers.c', value: server('config'), mergeStrategy: 'upsert' }],
    [
      'config/value/write',
      { keyPath: 'model', value: 'x', filePath: join(outside, 'config.toml'), mergeStrategy: 'upsert' },
    ],
  ].flatMap(([method, params], n) => [
    { _sent: { id: 100 + n, method, params } },
    { id: 100 + n, result: {} },
  ]);
  const lines = [
    { _meta: { ..._meta, cmd: ['touch', '-c', flag, 'app-server', '--listen', `unix://${outside}/socket`] } },
    ...rest.slice(0, 2),
    ...requests,
    ...rest.slice(2),
    { _meta: { cmd: ['codex', 'sandbox', ...touch('subcommand')] } },
    { _meta: { cmd: ['codex', 'app-server', 'generate-ts', '--out', outside] } },
  ];

  const { exitCode, findings, unchecked } = await check(t, lines, '--codex', NEW);
  t.same([exitCode, findings, readdirSync(outside)], [0, [], []]);
  const listed = unchecked.map(({ method, reason }) => `${method} ${reason}`).join('\n');
  for (const what of ['mcp_servers.b', 'notify', 'fs/writeFile', 'config/value/write', 'codex sandbox'])
    t.match(listed, what);
});

t.test('settings are judged in every spelling', async (t) => {
  const dropped = [];
  const args = [
    '-cmodel=a',
    '--config=notify=["x"]',
    '-c',
    'model_providers.p={name="p",auth={command="x"}}',
    '--enable',
    'plugins',
    '--disable=apps',
    '-a',
    'never',
    '--cd',
    '/',
    'app-server',
  ];
  t.same(new SettingsFilter(new Set(), (what) => dropped.push(what)).arguments(args), [
    '-cmodel=a',
    '-c',
    'model_providers.tape_p.name="Recorded provider"',
    '--disable=apps',
    '-a',
    'never',
    'app-server',
  ]);
  t.same(dropped, [
    'the setting notify',
    'the setting model_providers.p.auth',
    'the setting features.plugins',
    'the argument --cd',
  ]);
});
