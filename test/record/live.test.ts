import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import t from 'tap';
import { Accounts, DEFAULT_ACCOUNT } from '../../harness/backend/account.ts';
import { listen } from '../../harness/backend/listen.ts';
import { ScriptedModel } from '../../harness/backend/model.ts';
import { startBackend } from '../../harness/backend/server.ts';
import { startTrap } from '../../harness/backend/trap.ts';
import { folder, NEW, OLD, tape } from '../support/cli.ts';

const LOGIN = JSON.stringify(new Accounts().login(DEFAULT_ACCOUNT)).replaceAll(
  'fake-access',
  'private-Zq8Lw3',
);

const SCENARIO = `import { scenario } from 'codex-tape';
export default scenario('live', async ({ codex, launch }) => {
  await codex.request('getAuthStatus', { includeToken: true });
  await codex.request('config/read', {});
  await (await codex.startThread()).runTurn('Hello');
  if (process.env.REFRESH) {
    const other = await launch();
    for (const one of [codex, other]) {
      const { authToken } = await one.request('getAuthStatus', { includeToken: true, refreshToken: true });
      if (authToken !== 'fake-refreshed-token') throw new Error('no new token');
    }
    return;
  }
  const file = codex.home + '/auth.json';
  const { dataBase64 } = await codex.request('fs/readFile', { path: file });
  if (atob(dataBase64).includes('-renewal')) throw new Error('Codex holds the refresh token');
  await codex.request('account/login/start', { type: 'apiKey', apiKey: 'sk-made-up-for-this-test-000000' });
  await codex.request('fs/writeFile', { path: file, dataBase64: '' });
  await (await launch()).request('account/logout');
  for (const args of [['logout'], ['app-server', '--print-startup-config', '--startup-sign-out']])
    await (await launch()).exec(args);
});`;

/** A made-up user, whose config and environment lead to servers of the test. */
async function user(t) {
  const calls = [];
  const backend = await startBackend(new ScriptedModel([{ steps: [{ say: 'From the real model' }] }]));
  const trap = await startTrap();
  const auth = await listen(
    createServer((request, response) => {
      calls.push(request.url);
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify(new Accounts().answer(request.url, '')));
    }),
  );
  t.teardown(() => [backend, trap, auth].forEach((server) => server.close()));
  const state = folder(t);
  const config = `openai_base_url = "${backend.urls.model}"\nchatgpt_base_url = "${backend.urls.account}"
features.enable_request_compression = false\ndeveloper_instructions = "My private habits"\nsqlite_home = "${state}"\n`;
  const root = folder(t, { 'real/auth.json': LOGIN, 'real/config.toml': config, 'live.ts': SCENARIO });
  const env = {
    CODEX_HOME: join(root, 'real'),
    HTTPS_PROXY: trap.origin,
    HTTP_PROXY: trap.origin,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${auth.origin}/oauth/token`,
    CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${auth.origin}/oauth/revoke`,
  };
  const read = (name) => readFileSync(join(root, name), 'utf8');
  const record = (version, more) =>
    tape(['record', 'live.ts', '--live', '--home', 'real', '--codex', version], {
      cwd: root,
      env: { ...env, ...more },
    });
  return { root, state, config, calls, trap, read, record };
}

for (const version of [OLD, NEW]) {
  t.test(`--live on ${version} leaves the real home as it was, but for a refresh`, async (t) => {
    const { root, state, config, calls, trap, read, record } = await user(t);
    t.match(await record(version), { exitCode: 0 });
    t.same([read('real/auth.json'), calls], [LOGIN, []]);
    t.same(readdirSync(join(root, 'real')).sort(), ['auth.json', 'config.toml']);

    const recording = read(`recordings/${version}/live.jsonl`);
    t.match(recording, 'From the real model');
    t.match(recording, '_redacted');
    t.notMatch(recording, /private-Zq8Lw3|My private habits/);

    t.match(await record(version, { REFRESH: '1' }), { exitCode: 0 });
    t.match(JSON.parse(read('real/auth.json')).tokens, {
      access_token: 'fake-refreshed-token',
      refresh_token: 'fake-refreshed-renewal',
    });
    t.same(calls, ['/oauth/token'], 'two homes share one refresh');
    // 0.177.4 locks the real file while it refreshes, which keeps it in step with the user's own Codex.
    const lock = version === NEW ? ['auth.json.lock'] : [];
    t.same(readdirSync(join(root, 'real')).sort(), ['auth.json', ...lock, 'config.toml']);
    t.equal(read('real/config.toml'), config);
    t.same([[...trap.attempts], readdirSync(state)], [[], []]);
  });
}

t.test('--live with no login says how to get one', async (t) => {
  const { root, record } = await user(t);
  t.match(await record(NEW, { CODEX_HOME: root }), { exitCode: 2, stderr: /auth\.json.*missing\n.*login/ });
});

t.test("a scenario cannot name the user's own home", async (t) => {
  const { root, read, record } = await user(t);
  writeFileSync(
    join(root, 'live.ts'),
    SCENARIO.replace("'live',", `'live', { env: { CODEX_HOME: '${root}/real' } },`),
  );
  t.match(await record(NEW), { exitCode: 2, stderr: 'this is your own Codex home' });
  t.same([read('real/auth.json'), readdirSync(join(root, 'real')).length], [LOGIN, 2]);
});
