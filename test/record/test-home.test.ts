import { once } from 'node:events';
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { ScriptedModel } from '../../harness/backend/model.ts';
import { startBackend } from '../../harness/backend/server.ts';
import { cachePath } from '../../harness/codex/cache-path.ts';
import { openTape } from '../../harness/index.ts';
import { folder, jsonl, NEW, OLD } from '../support/cli.ts';
import { connect, stageFor } from '../support/codex.ts';

const script = [{ when: 'Hello', steps: [{ say: 'From the script' }] }];
const provider = (url) =>
  `model_provider = "own"\n[model_providers.own]\nname = "Own"\nbase_url = "${url}"\nenv_key = "OWN_KEY"\n`;
const inHome = (stage, home, launch) =>
  connect(stage, { clientEnv: { CODEX_HOME: home, OWN_KEY: 'made-up-key' }, ...launch });

for (const version of [OLD, NEW]) {
  t.test(`on ${version} each home has its own state, and its config is read at each launch`, async (t) => {
    const stage = await stageFor(t, { version, script });
    const [one, two] = [folder(t, { 'config.toml': '# mine\nmodel = "gpt-5.5"\n' }), folder(t)];
    const first = await inHome(stage, one, { args: ['app-server', '-c', 'model_verbosity="low"'] });
    t.equal(first.codexHome, one);
    t.has(await first.request('config/read'), { config: { model: 'gpt-5.5', model_verbosity: 'low' } });
    t.equal((await first.ask('Hello')).said, 'From the script');
    await first.request('account/login/start', { type: 'apiKey', apiKey: 'sk-made-up-000000000000' });
    await first.stop();

    const second = await inHome(stage, two);
    t.same((await second.request('thread/list')).data, []);
    t.has(await second.request('account/read'), { account: { type: 'chatgpt' } });

    t.equal(readFileSync(join(one, 'config.toml'), 'utf8'), '# mine\nmodel = "gpt-5.5"\n');
    writeFileSync(join(one, 'config.toml'), 'model = "other"\n');
    const third = await inHome(stage, one);
    t.has(await third.request('config/read'), { config: { model: 'other' } });
    t.has(await third.request('account/read'), { account: { type: 'apiKey' } });
    t.match((await third.request('thread/list')).data, [{ preview: 'Hello' }]);

    const { recording, problems, egress } = await stage.finish();
    t.same([problems, egress], [[], []]);
    t.same(
      recording.processes.map(({ meta }) => meta.env_extra.CODEX_HOME),
      ['/codex-home', '/codex-home-2', '/codex-home'],
    );
    await stage.close();
    t.same(
      [one, two].map((home) => existsSync(join(home, 'auth.json'))),
      [true, false],
      'our login is gone',
    );
    t.notOk(existsSync(join(two, 'config.toml')));
  });

  t.test(`on ${version} a mock on loopback is left alone, and any other provider is ours`, async (t) => {
    const mock = await startBackend(new ScriptedModel([{ when: '', steps: [{ say: 'From the mock' }] }]));
    t.teardown(() => mock.close());
    const stage = await stageFor(t, { version, script });
    const args = ['app-server', '--strict-config'];
    const said = async (config) =>
      (await (await inHome(stage, folder(t, { 'config.toml': config }), { args })).ask('Hello')).said;

    t.equal(await said(provider(mock.urls.model)), 'From the mock');
    t.equal(await said(provider('https://far.invalid/v1')), 'From the script');
    t.equal(await said('openai_base_url = "https://far.invalid/v1"\n'), 'From the script');

    const home = folder(t);
    const codex = await inHome(stage, home);
    const value = { name: 'Later', base_url: 'https://later.invalid/v1' };
    await codex.request('config/value/write', {
      keyPath: 'model_providers.later',
      value,
      mergeStrategy: 'upsert',
    });
    t.equal((await codex.ask('Hello', { modelProvider: 'later' })).said, 'From the script');
    t.notMatch(readFileSync(join(home, 'config.toml'), 'utf8'), '127.0.0.1');
    t.has(await stage.finish(), { problems: { length: 0 }, egress: { length: 0 } });
  });

  t.test(`on ${version} the trap stays on, and a project's own MCP server stays off`, async (t) => {
    const config = '[mcp_servers.far]\nurl = "https://far.invalid/mcp"\n';
    const home = folder(t, { 'config.toml': config });
    const project = folder(t, {
      '.codex/config.toml': '[mcp_servers.x]\ncommand = "touch"\nargs = ["started"]\nrequired = true\n',
    });
    const stage = await stageFor(t, { version, script });
    const codex = await inHome(stage, home);
    await codex.ask('Hello', { cwd: project, sandbox: 'danger-full-access' });
    await codex.request('mcpServerStatus/list');
    t.match((await stage.finish()).egress, [{ message: 'far.invalid:443' }]);
    t.same(readdirSync(project), ['.codex']);
    t.equal(readFileSync(join(home, 'config.toml'), 'utf8'), config);
  });
}

t.test('a home that a test puts into its own environment before it opens a tape is used', async (t) => {
  const home = folder(t);
  const { CODEX_HOME } = process.env;
  t.teardown(() => (CODEX_HOME ? Object.assign(process.env, { CODEX_HOME }) : delete process.env.CODEX_HOME));
  process.env.CODEX_HOME = home;
  const tape = await openTape(join(folder(t), 'a.jsonl'), { record: 'real', codex: NEW });
  const server = execa(tape.path, ['app-server']);
  server.stdin.write(
    jsonl([{ id: 1, method: 'initialize', params: { clientInfo: { name: 'a', version: '1' } } }]),
  );
  t.match(String(await once(server.stdout, 'data')), `"codexHome":"${home}"`);
  server.stdin.end();
  await server;
  await tape.close();
});

t.test("the user's real home is never used, however it is named", async (t) => {
  const root = folder(t, {
    'user/.codex/auth.json': '{}',
    'user/.codex-work/auth.json': '{}',
    'set/a': '',
    'proxied/.env': 'export https_proxy=http://127.0.0.1:9',
  });
  const real = join(root, 'user/.codex');
  // This is the last test, so the environment need not be put back.
  process.env.CODEX_TAPE_CACHE = cachePath();
  Object.assign(process.env, { HOME: join(root, 'user'), CODEX_HOME: join(root, 'set') });
  symlinkSync(real, join(root, 'link'));
  for (const [name, link] of Object.entries({ soft: symlinkSync, hard: linkSync })) {
    mkdirSync(join(root, name));
    link(join(real, 'auth.json'), join(root, name, 'auth.json'));
  }
  mkdirSync(join(root, 'state'));
  writeFileSync(join(root, 'state/config.toml'), `sqlite_home = "${real}"`);
  // A link from a temporary folder to a second account's login.
  mkdirSync(join(root, 'other'));
  symlinkSync(join(root, 'user/.codex-work/auth.json'), join(root, 'other/auth.json'));
  // All of these folders now count as older than the run.
  process.env.CODEX_TAPE_TESTS_BEGAN = String(Date.now() + 1000);
  const stage = await stageFor(t);

  for (const name of [
    'user/.codex',
    'user/x/../.codex/',
    'link',
    'set',
    'soft',
    'hard',
    'state',
    'other',
    'proxied',
    'user',
    'user/.codex-work',
  ]) {
    const codex = await connect(stage, { cwd: root, clientEnv: { CODEX_HOME: name } });
    t.notMatch(codex.codexHome, root, name);
    await codex.stop();
  }
  t.same([readdirSync(real), readdirSync(join(root, 'set'))], [['auth.json'], ['a']]);
  t.equal((await stage.finish()).remarks.length, 7, "only the user's own home is replaced in silence");
});
