import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { Connection } from '../../harness/record/connection.ts';
import { openStage } from '../../harness/record/stage.ts';
import { entriesOf } from '../../harness/recording/format.ts';
import { folder, NEW, OLD } from '../support/cli.ts';
import { connect, executable, play, stageFor } from '../support/codex.ts';

const FULL_ACCESS = { approvalPolicy: 'never', sandbox: 'danger-full-access' };
const notesOf = ({ recording }) => entriesOf(recording).flatMap(({ note }) => note ?? []);

t.test('commands see none of our environment, and the stage is private and then gone', async (t) => {
  process.env.HOST_SECRET = 'visible';
  let root;
  const run = await play({}, async ({ codex, workspace }) => {
    root = dirname(workspace);
    t.equal(statSync(root).mode & 0o777, 0o700);
    const { stdout } = await codex.request('command/exec', {
      command: ['env'],
      sandboxPolicy: { type: 'dangerFullAccess' },
    });
    t.match(stdout, `HOME=${root}/home`);
    t.notMatch(stdout, 'HOST_SECRET');
  });
  t.equal(run.failure, undefined);
  t.notOk(existsSync(root));
});

t.test('the trap reports what Codex tries to reach', async (t) => {
  const config = { mcp_servers: { far: { url: 'https://far.invalid/mcp' } } };
  const { egress } = await play({ config }, async ({ codex }) => {
    await (await codex.startThread()).waitFor('mcpServer/startupStatus/updated', { status: 'failed' });
  });
  t.match(egress, [{ rule: 'egress', message: 'far.invalid:443' }]);
});

for (const version of [OLD, NEW]) {
  t.test(`a client's own provider is served by our backend on ${version}`, async (t) => {
    const url = 'https://provider.invalid/v1';
    const args = ['-c', `model_providers.flag={name="f",base_url="${url}",env_key="ITS_KEY"}`, 'app-server'];
    const run = await play(
      { args },
      async ({ codex, model }) => {
        const value = { name: 'w', base_url: url };
        await codex.request('config/value/write', {
          keyPath: 'model_providers.written',
          value,
          mergeStrategy: 'upsert',
        });
        for (const params of [
          { modelProvider: 'flag' },
          { modelProvider: 'written' },
          { modelProvider: 'own', config: { 'model_providers.own': value } },
          { modelProvider: 'openai', config: { openai_base_url: url } },
          { modelProvider: 'ollama' },
          { modelProvider: 'lmstudio' },
        ]) {
          model.reply({ say: 'Hi' });
          t.match(
            await (await codex.startThread(params)).runTurn('Hello'),
            { status: 'completed' },
            params.modelProvider,
          );
        }
      },
      { version },
    );
    t.same([run.failure, run.egress], [undefined, []]);
    t.equal(notesOf(run).filter(({ redirected }) => redirected).length, 4);
    t.equal(
      JSON.stringify(entriesOf(run.recording).filter(({ kind }) => kind !== 'server')).split(url).length - 1,
      4,
    );
  });
}

t.test("a client cannot turn on the system's proxy", async (t) => {
  const args = [
    '--enable',
    'respect_system_proxy',
    '-c',
    'features.system_proxy_fallback=true',
    'app-server',
  ];
  const codex = await connect(await stageFor(t), { args });
  const { config } = await codex.request('config/read');
  t.has(config.features, { respect_system_proxy: false, system_proxy_fallback: false });
});

t.test('a turn that never reached our backend is reported', async (t) => {
  const config = { 'model_providers.keyless': { name: 'k', request_max_retries: 0, stream_max_retries: 0 } };
  const run = await play({}, async ({ codex }) => {
    await (await codex.startThread({ modelProvider: 'keyless', config })).runTurn('Hello');
  });
  t.same(run.unserved, ['Hello']);
  t.match(run.failure, 'did not serve the turn "Hello"');
});

t.test("a project's own MCP server starts only when the user opts in", async (t) => {
  for (const trustProject of [false, true]) {
    const project = folder(t, {
      '.codex/config.toml': '[mcp_servers.x]\ncommand = "touch"\nargs = ["started"]\nrequired = true\n',
    });
    await play({}, ({ codex }) => codex.attempt('thread/start', { cwd: project, ...FULL_ACCESS }), {
      trustProject,
    });
    t.equal(existsSync(join(project, 'started')), trustProject);
  }
});

t.test('bytes pass unchanged, and all that is not a frame becomes a note', async (t) => {
  const script = `printf 'banner\\n\\377\\n{"_t":1}\\n'; echo oops >&2; cat; printf 'cut'; exit 3`;
  const release = { ...(await resolveRelease(NEW)), binary: executable(folder(t), 'codex', script) };
  const stage = await openStage({ release });
  t.teardown(() => stage.close());
  const codex = stage.spawn({ args: [], codexHome: await stage.createHome() });
  const connection = new Connection(codex);
  const output = [];
  codex.on('stdout', (bytes) => output.push(bytes));

  const sent = '{ "id": 9007199254740993 }\r\n';
  for (const part of [sent.slice(0, 5), sent.slice(5)]) codex.write(Buffer.from(part));
  await connection.find('the echo', (frame) => 'id' in frame);
  t.same(await codex.stop(), { exit: 3 });
  t.match(Buffer.concat(output).toString(), sent);

  const notes = notesOf(await stage.finish());
  t.same(
    notes.filter(({ stderr }) => stderr),
    [{ stderr: 'oops' }],
  );
  t.same(
    notes.filter(({ stderr }) => !stderr),
    [
      { stdout: 'banner' },
      { stdout: '\xff', encoding: 'latin1' },
      { stdout: '{"_t":1}' },
      { stdout: 'cut' },
      { exit: 3 },
    ],
  );
});
