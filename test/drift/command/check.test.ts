import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { resolveRelease } from '../../../harness/codex/release.ts';
import { loadConfig } from '../../../harness/config/load.ts';
import { runTests } from '../../../harness/drift/command/run.ts';
import { packagePath } from '../../../harness/files.ts';
import { CLI, folder, NEW, OLD, tape } from '../../support/cli.ts';
import { executable, processesWith } from '../../support/codex.ts';
import { blocksOf } from '../../support/docs.ts';

const urlOf = (path) => JSON.stringify(pathToFileURL(packagePath(path)));
const PRELUDE = `import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { connect } from ${urlOf('test/drift/command/client.js')};
import { openTape } from ${urlOf('dist/index.js')};
`;
const TESTS = ['--', process.execPath, 'test.mjs'];
const ACROSS = ['--baseline', OLD, '--codex', NEW];
const says = (text) => JSON.stringify([{ when: 'hi', steps: [{ say: text }] }]);

/** A project whose tests are `body`. Its npm knows two releases, so that bisect asks no registry. */
function project(t, body, files = {}) {
  const cwd = folder(t, { 'test.mjs': PRELUDE + body, ...files });
  const [bin, TMPDIR] = [folder(t), folder(t)];
  executable(bin, 'npm', `echo '["${OLD}", "${NEW}"]'`);
  const env = { TMPDIR, PATH: bin + delimiter + process.env.PATH };
  const run = (...args) => tape(args.flat(), { cwd, env });
  const check = async (...args) => {
    const { stdout, stderr } = await run('check', '--format', 'json', ...args);
    const report = JSON.parse(stdout || `{"stderr":${JSON.stringify(stderr)}}`);
    return { ...report, breaking: report.findings?.filter(({ severity }) => severity === 'breaking') };
  };
  return { cwd, TMPDIR, run, check };
}

const contentsOf = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);

t.test('the example in the guide prints what the guide shows', async (t) => {
  const [, ...args] = blocksOf('docs/releases.md', 'sh')[0]
    .match(/^codex-tape .*/m)[0]
    .split(' ');
  const { stdout, exitCode } = await tape(args, {
    cwd: packagePath('docs/examples'),
    env: { PYTHONDONTWRITEBYTECODE: '1' },
  });
  t.equal(exitCode, 1);
  const [opening, rest] = stdout.split(/(?=\nAdditive)/);
  for (const page of ['README.md', 'docs/releases.md'])
    t.equal(
      `${opening}…\n`,
      blocksOf(page, 'text').find((block) => block.startsWith('Codex')),
      page,
    );
  t.match(rest, '`multiAgentVersion` of model/list is new');
});

t.test('each tape, at any depth, gets the release with its own script, account and edits', async (t) => {
  const { cwd, TMPDIR, run, check } = project(
    t,
    `const outer = await connect({ env: { CODEX_TAPE_NAME: 'outer' } });
    assert.equal((await outer.ask(await outer.thread(), 'hi')).said, 'from the folder');
    await outer.close();

    await inTape(await openTape('tapes/inner.jsonl', {
      codex: '${NEW}',
      model: ${says('inline')},
      account: { type: 'chatgpt', plan: 'pro' },
      edits: [{ at: 'account/read', merge: { account: { email: 'edited@example.test' } } }],
    }));
    async function inTape(tape) {
      const inner = await connect({ codex: tape.path });
      const { account } = await inner.request('account/read');
      assert.deepEqual([account.planType, account.email], ['pro', 'edited@example.test']);
      assert.equal((await inner.ask(await inner.thread(), 'hi')).said, 'inline');
      await inner.close();
      await tape.verify();
      fs.appendFileSync(process.env.TMPDIR + '/seen', outer.version + ' ' + inner.version + '\\n');
    }`,
    { 'model.json': says('from the folder'), 'tapes/stale.jsonl': `{"_meta":{"codex":"${NEW}"}}\n` },
  );
  await run('run', 'tapes/', '--codex', NEW, '--model', 'model.json', TESTS);
  const before = contentsOf(cwd);
  const nested = [process.execPath, CLI, 'run', 'tapes/', '--record', 'all', '--unused', 'delete', ...TESTS];

  const report = await check('--codex', OLD, '--', nested);
  t.match(report, { exitCode: 0, title: `The tests pass on Codex ${OLD}.` });
  t.same(report.checked, ['tapes/outer.jsonl', 'tapes/inner.jsonl']);
  t.ok(
    report.findings.some(
      ({ rule, recording }) => rule === 'field-removed' && recording === 'tapes/outer.jsonl',
    ),
    'the traffic came back, and was held against the release of the recordings',
  );
  t.ok(report.findings.every(({ severity }) => severity === 'additive'));
  t.same(readFileSync(join(TMPDIR, 'seen'), 'utf8').split('\n').slice(0, 2), [
    `${NEW} ${NEW}`,
    `${OLD} ${OLD}`,
  ]);
  t.strictSame(contentsOf(cwd), before, 'nothing was saved or deleted');
  t.same(readdirSync(TMPDIR), ['seen']);
  t.same(processesWith(TMPDIR), []);
});

t.test('a plan that only the new schema has is tried on the client, and bisected', async (t) => {
  const { run, check } = project(
    t,
    `const codex = await connect();
    const { planType } = (await codex.request('account/read')).account;
    await codex.close();
    if (planType.startsWith('edu_')) throw new Error('unknown plan ' + planType);`,
  );
  await run('run', 'plan.jsonl', '--codex', OLD, TESTS);
  const { exitCode, title, breaking } = await check('plan.jsonl', '--codex', NEW, TESTS);
  t.same([exitCode, breaking.length], [1, 1]);
  t.match(title, 'but fail with a value that it may now send');
  t.match(breaking[0], {
    rule: 'value-rejected',
    method: 'account/read',
    path: 'result.account.planType',
    message: 'PlanType is "edu_plus" or "edu_pro", which',
    detail: 'unknown plan edu_plus',
  });

  const edits = breaking[0].hint.split('\n')[1];
  const again = await run(
    'run',
    'plan.jsonl',
    '--edits',
    join(folder(t, { 'e.json': edits }), 'e.json'),
    TESTS,
  );
  t.match(again, { exitCode: 1, stderr: 'unknown plan edu_plus' }, 'the edits of the hint repeat it');
  t.match(await run('bisect', 'plan.jsonl', '--good', OLD, '--bad', NEW, TESTS), {
    exitCode: 0,
    stdout: new RegExp(String.raw`value-rejected[^]*breaks it is ${NEW}$`),
  });
});

t.test("a config in the test's own home that stops `codex exec` is explained and bisected", async (t) => {
  const { run } = project(
    t,
    `import { execFileSync } from 'node:child_process';
    const home = fs.mkdtempSync(process.env.TMPDIR + '/home-');
    fs.writeFileSync(home + '/config.toml', 'approval_policy = "untrusted"');
    const env = { ...process.env, CODEX_HOME: home };
    const said = execFileSync('codex', ['exec', '--skip-git-repo-check', 'hi'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
    assert.equal(String(said), 'Hello\\n');`,
    { 'model.json': says('Hello') },
  );
  const { exitCode, stdout } = await run(
    'bisect',
    '--good',
    OLD,
    '--bad',
    NEW,
    '--model',
    'model.json',
    TESTS,
  );
  t.equal(exitCode, 0);
  t.match(
    stdout,
    /Likeliest cause: `codex exec .*` exits with 1 at its start: .*"untrusted" is no longer supported/,
  );
  t.match(stdout, new RegExp(`breaks it is ${NEW}$`));
});

t.test('a thread of the old release is carried over to the new one', async (t) => {
  const { check } = project(
    t,
    `const first = await connect();
    const threadId = await first.thread();
    const { id } = await first.ask(threadId, 'hi');
    await first.close();
    const second = await connect();
    await second.request('thread/resume', { threadId, excludeTurns: true });
    await second.request('thread/revert', { threadId, beforeTurnId: id });
    await second.close();`,
  );
  t.match(await check(ACROSS, TESTS), {
    exitCode: 1,
    title: `fail on threads that ${OLD} made`,
    breaking: [{ rule: 'tests-fail', detail: /Likeliest cause: .*only supports paginated/ }],
  });
});

t.test('a command that hangs is ended, and a tape of its own still hands back its traffic', async (t) => {
  const { cwd } = project(
    t,
    `const tape = await openTape(new URL('hang.jsonl', import.meta.url));
    const ticks = setInterval(() => console.log('starting'), 100);
    await (await connect({ codex: tape.path })).request('model/list');
    clearInterval(ticks);
    await new Promise(() => setInterval(() => {}, 1000));`,
  );
  const command = [process.execPath, join(cwd, 'test.mjs'), cwd];
  const tests = { command, path: join(cwd, 'unused.jsonl'), options: {}, config: await loadConfig(cwd) };
  const instructions = { release: await resolveRelease(NEW), project: cwd };
  const { failure, tapes } = await runTests(tests, instructions, { total: Infinity, silence: 3 });
  t.match(failure, 'hung');
  t.match(tapes, [{ file: 'hang.jsonl' }]);
  t.match(JSON.stringify(tapes[0].processes), 'inputModalities');
  t.same(processesWith(cwd), []);
});

t.test('a failure that says nothing about the release is not laid to it', async (t) => {
  const start = 'await (await connect()).close();';
  const once = project(
    t,
    `${start} if (!fs.existsSync('ran')) throw (fs.writeFileSync('ran', ''), new Error('by chance'));`,
  );
  t.match(await once.check('--codex', NEW, TESTS), {
    exitCode: 0,
    title: 'but are flaky',
    findings: [{ rule: 'tests-flaky', message: 'failed 1 of 2 runs', detail: 'by chance' }],
  });

  const always = project(t, `${start} throw new Error('a bug of its own');`, {
    'codex-tape.toml': `codex = "${OLD}"`,
  });
  t.match(await always.check('--codex', NEW, TESTS), {
    exitCode: 2,
    title: `but on ${OLD} too`,
    findings: { length: 0 },
    unchecked: [{ reason: 'a bug of its own' }],
  });
});

t.test('a test keeps its own mock model, and a recording that was only replayed is listed', async (t) => {
  const { check } = project(
    t,
    `import { spawnSync } from 'node:child_process';
    import { once } from 'node:events';
    import { createServer } from 'node:http';
    const item = { type: 'message', role: 'assistant', id: 'm', content: [{ type: 'output_text', text: 'from the mock' }] };
    const events = [{ type: 'response.output_item.done', item }, { type: 'response.completed', response: { id: 'r' } }];
    const mock = createServer((request, response) =>
      request.resume().on('end', () => response.end(events.map((event) => 'data: ' + JSON.stringify(event) + '\\n\\n').join(''))),
    );
    await once(mock.listen(0, '127.0.0.1').unref(), 'listening');
    const home = fs.mkdtempSync(process.env.TMPDIR + '/home-');
    const url = 'http://127.0.0.1:' + mock.address().port;
    fs.writeFileSync(home + '/config.toml', 'model_provider = "mock"\\nmodel_providers.mock = { name = "mock", base_url = "' + url + '" }');
    const codex = await connect({ env: { CODEX_HOME: home } });
    assert.equal((await codex.ask(await codex.thread(), 'hi')).said, 'from the mock');
    await codex.close();
    spawnSync(process.execPath, [${JSON.stringify(CLI)}, 'serve', '01-handshake-and-turn']);`,
  );
  t.match(await check('--codex', NEW, '--baseline', NEW, TESTS), {
    exitCode: 0,
    unchecked: [{ recording: '01-handshake-and-turn', reason: '`codex-tape serve` replayed it' }],
  });
});

t.test('what cannot be checked is refused', async (t) => {
  const { run } = project(t, '');
  const refuses = async (stderr, ...args) => t.match(await run(...args), { exitCode: 2, stderr }, stderr);
  await refuses('passed without starting Codex', 'check', '--codex', NEW, TESTS);
  await refuses('there is no such file', 'check', 'tpaes/', '--codex', NEW, TESTS);
  await refuses('there is no such program', 'check', '--codex', NEW, '--', 'no-such-program');
  await refuses('there is no command after --', 'check', '--');
  await refuses('--model needs a command', 'check', '--model', 'model.json');
  await refuses('--shard does not go with a command', 'check', '--shard', '1/2', TESTS);
  await refuses('is not a version', 'bisect', '--good', './codex', '--bad', NEW, TESTS);
});
