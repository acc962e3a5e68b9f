import { copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import t from 'tap';
import { packagePath } from '../../harness/files.ts';
import { folder, NEW, OLD, tape } from '../support/cli.ts';

/** With the declarations, exactly the lines that end in `// wrong` fail. Without, those that end in `// typed`. */
const USER_CODE = `
import { scenario, type Edit, type JsonObject } from 'codex-tape';

export const example = scenario('types', async ({ codex }) => {
  const result = await codex.request('thread/start', { approvalPolicy: 'never' });
  const id: string = result.thread.id; // typed
  await codex.request('thred/strat'); // wrong
  await codex.request('thread/start', { aprovalPolicy: 'never' }); // wrong
  await codex.request('thread/start', { approvalPolicy: 'nevr' }); // wrong
  await codex.request('account/logout');
  await codex.request('thread/read', { includeTurns: true }); // wrong
  await codex.startThread({ sandbx: 'read-only' }); // wrong
  codex.notify('initialised'); // wrong
  const given = await codex.request<{ thread: { id: string } }>('thread/fork', { threadId: id });
  await codex.request<JsonObject>('thread/frok'); // wrong

  const thread = codex.thread(given.thread.id);
  await thread.request('thread/read', { includeTurns: true });
  await thread.request('thread/read', { includeTurn: true }); // wrong
  (await thread.attempt('thread/read')).result?.thread.turns.at(0); // typed
  await thread.runTurn('Hello', { efort: 'low' }); // wrong
  await thread.runTurn([{ type: 'text', txt: 'Hello' }]); // wrong
  const turn = await thread.startTurn([{ type: 'text', text: 'Hello' }], { effort: 'low' });
  await turn.waitFor('item/completed', { item: { type: 'agentMessage' } });
  await turn.waitFor('item/completed', { item: { type: 'agentMesage' } }); // wrong
  await turn.waitFor('item/completed', ({ item }) => item.type === 'plan'); // typed
  turn.seen('item/agentMessage/delta').map(({ delta }) => delta.trim()); // typed
  await turn.answer('item/fileChange/requestApproval', { decision: 'accept' });
  await turn.answer('item/fileChange/requestApproval', { decision: 'acept' }); // wrong
  await turn.completed({ 'item/fileChange/requestApproval': { decision: 'decline' } });
  await turn.completed({ 'item/fileChange/requestAproval': { decision: 'decline' } }); // wrong
});

export const edits: Edit[] = [
  { at: 'account/read', merge: { account: { planType: 'pro' } } },
  { at: 'account/read', merge: { account: { planType: 'galactic' } }, invalid: true },
  { at: 'thread/read', where: { includeTurns: true }, error: { code: -32603, message: 'boom' } },
  { at: 'item/completed', where: { item: { type: 'agentMessage' } }, drop: true },
  { at: 'turn/completed', nth: 2, hold: 'end', before: [{ stderr: 'ERROR' }] },
  { at: 'item.completed', merge: { item: { text: 'x' } } },
  { at: 'turn/complete', hold: 'end' }, // wrong
  { at: 'account/read', merge: { account: { planType: 'galactic' } } }, // wrong
  { at: 'account/read', merge: { account: { type: 'chatgpt', planTyp: 'pro' } } }, // wrong
];
`;

const USER_FILES = ['src/common.cts', 'src/module.mts'];
const marked = (mark) =>
  USER_FILES.flatMap((file) =>
    USER_CODE.split('\n').flatMap((line, index) => (line.endsWith(mark) ? `${file}(${index + 1}` : [])),
  );

t.test('in a project that ran types, typos fail and results have their types', async (t) => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    types: ['node'],
    skipLibCheck: true,
  };
  const cwd = folder(t, {
    'tsconfig.json': `// with a comment\n${JSON.stringify({ compilerOptions, include: ['src/**/*'] })}`,
    ...Object.fromEntries(USER_FILES.map((file) => [file, USER_CODE])),
  });
  const installed = join(cwd, 'node_modules/codex-tape');
  mkdirSync(installed, { recursive: true });
  copyFileSync(packagePath('package.json'), join(installed, 'package.json'));
  symlinkSync(packagePath('node_modules/@types'), join(cwd, 'node_modules/@types'), 'junction');
  await execa(process.execPath, ['.dev/types.js', join(installed, 'dist')], { cwd: packagePath() });

  const tsc = (...args) =>
    execa(process.execPath, [packagePath('node_modules/typescript/bin/tsc'), ...args], {
      cwd,
      reject: false,
    });
  const failingLines = async () => [...new Set((await tsc()).stdout.match(/^\S+\(\d+/gm))];

  t.same(await failingLines(), marked('// typed'));
  t.match(await tape(['types', '--codex', NEW], { cwd }), { exitCode: 0, stderr: 'codex-protocol.d.ts' });
  t.same(await failingLines(), marked('// wrong'));
  // skipLibCheck hides a mistake in the generated file itself.
  const alone = await tsc('--ignoreConfig', '--noEmit', '--lib', 'es5', 'src/codex-protocol.d.ts');
  t.has(alone, { exitCode: 0, stdout: '' });
});

t.test("it follows the release, and replaces no file of the user's", async (t) => {
  const cwd = folder(t, { 'mine.ts': 'export {};' });
  const declared = async (release) => {
    await tape(['types', '--codex', release], { cwd, reject: true });
    return readFileSync(join(cwd, 'codex-protocol.d.ts'), 'utf8');
  };
  t.notMatch(await declared(OLD), '"thread/attachment/add"');
  t.match(await declared(NEW), '"thread/attachment/add"');
  t.match(await tape(['types', '--codex', NEW, '--out', 'mine.ts'], { cwd }), { exitCode: 2 });
  t.equal(readFileSync(join(cwd, 'mine.ts'), 'utf8'), 'export {};');

  writeFileSync(join(cwd, 'tsconfig.json'), '{"files":["mine.ts"]}');
  t.match((await tape(['types', '--codex', NEW], { cwd })).stderr, 'Add it to "include" or "files"');
  await tape(['types', '--codex', NEW, '--out', 'types/codex.d.ts'], { cwd });
  t.ok(existsSync(join(cwd, 'types/codex.d.ts')));
});
