import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { planOf } from '../../harness/drift/redrive/plan.ts';
import { redrive } from '../../harness/drift/redrive/redrive.ts';
import { runPlan } from '../../harness/drift/redrive/runner.ts';
import { scheduleOf } from '../../harness/drift/redrive/schedule.ts';
import { checkUpgrade } from '../../harness/drift/redrive/upgrade.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { writeRecording } from '../../harness/recording/write.ts';
import { folder, jsonl, NEW, OLD } from '../support/cli.ts';
import { connect, stageFor } from '../support/codex.ts';
import { contextOf, record } from './support.ts';

const [release, old] = await Promise.all([resolveRelease(NEW), resolveRelease(OLD)]);
const context = contextOf(release);
const CLEAN = { findings: [], unchecked: [] };

const framesOf = ({ processes }) =>
  processes.flatMap(({ entries }) => entries.flatMap(({ frame }) => frame ?? []));
const rerun = async (recording) => framesOf((await runPlan(planOf(recording), context, release)).recording);

/** The recording with its text changed, as if somebody had edited the file. */
function edited(t, { path }, edit) {
  return readRecording(join(folder(t, { 'edited.jsonl': edit(readFileSync(path, 'utf8')) }), 'edited.jsonl'));
}

const greeting = await record(t, {}, async ({ codex, model }) => {
  model.reply({ think: [] }, { say: 'Hello' });
  await (await codex.startThread({ sandbox: 'read-only' })).runTurn('Say hello');
});

t.test("a home's config and account are repeated, and its private settings are not kept", async (t) => {
  const config = {
    model_reasoning_effort: 'low',
    developer_instructions: 'Our plan for May',
    notify: ['true'],
  };
  const recording = await record(
    t,
    { config, account: { type: 'chatgpt', plan: 'pro' } },
    async ({ codex }) => {
      await codex.request('account/read', {});
      await codex.startThread();
    },
  );
  t.notMatch(readFileSync(recording.path, 'utf8'), 'Our plan');
  const results = (await rerun(recording)).flatMap(({ result }) => result ?? []);
  t.match(results, [{}, { account: { planType: 'pro' } }, { reasoningEffort: 'low' }]);
  t.match((await redrive(recording, context)).unchecked, [{ reason: /not repeated in full: notify/ }]);
});

t.test('a config on which a release will not start is a breaking finding', async (t) => {
  const setup = { config: { approval_policy: 'untrusted' } };
  const recording = await record(t, setup, ({ codex }) => codex.startThread(), {
    version: OLD,
  });
  t.match((await redrive(recording, contextOf(release, old))).findings, [
    { rule: 'no-start', message: 'untrusted' },
  ]);
});

t.test('a re-drive invents no frame', async (t) => {
  const methods = (frames) => frames.flatMap(({ method }) => (method?.startsWith('item/') ? method : []));
  t.same(methods(await rerun(greeting)), methods(framesOf(greeting)));
});

t.test('steps that leave no item are kept and repeated', async (t) => {
  const recording = await record(t, {}, async ({ codex, model }) => {
    model.reply({ fail: { code: 'cyber_policy', message: 'Not this.' } });
    await (await codex.startThread()).runTurn('Fail');
  });
  const errorOf = (frames) => frames.find(({ method }) => method === 'turn/completed').params.turn.error;
  t.match(errorOf(framesOf(recording)), { codexErrorInfo: 'cyberPolicy' });
  t.same(errorOf(await rerun(recording)), errorOf(framesOf(recording)));
});

t.test('servers that overlapped overlap again', async (t) => {
  const stage = await stageFor(t);
  const first = await connect(stage);
  await first.ask('Hello');
  const [threadId] = (await first.request('thread/loaded/list')).data;
  const second = await connect(stage);
  await t.rejects(second.request('thread/resume', { threadId }), /active writer/);
  await first.request('thread/read', { threadId });
  const file = join(folder(t), 'two.jsonl');
  await writeRecording(file, (await stage.finish()).recording);

  const plan = planOf(readRecording(file));
  const steps = scheduleOf(plan).map(
    ({ process, does }) => `${plan.processes.indexOf(process)} ${does.message?.method ?? does}`,
  );
  t.match(steps.join(), /0 turn\/start.*1 start.*1 thread\/resume,0 thread\/read.*0 stop/);
  t.same(await redrive(readRecording(file), context), CLEAN, 'the second is refused again');
});

t.test('a thread of the control is taken up by the release', async (t) => {
  const recording = await record(t, { capabilities: { experimentalApi: true } }, async ({ codex, model }) => {
    const made = await codex.startThread();
    model.reply({ say: 'One.' });
    const turn = await made.runTurn('Count');
    const thread = (await codex.restart()).thread(made.id);
    await thread.request('thread/resume');
    await thread.request('thread/revert', { beforeTurnId: turn.id });
  });
  const { findings } = await checkUpgrade(recording, contextOf(release, old));
  t.match(
    findings.filter(({ severity }) => severity === 'breaking'),
    [
      {
        rule: 'request-refused',
        message: `on a thread that Codex ${OLD} made, thread/revert is now refused`,
      },
    ],
  );
});

t.test('every provider that a recording names leads to the scripted model', async (t) => {
  const provider = { name: 'Own', base_url: 'http://127.0.0.1:9/v1', http_headers: { 'X-Team': 'a' } };
  for (const params of [
    { modelProvider: 'ollama' },
    { config: { model_provider: 'lmstudio', 'features.respect_system_proxy': true } },
    { modelProvider: 'own', config: { model_providers: { own: provider } } },
  ]) {
    const fields = JSON.stringify(params).slice(1, -1);
    const recording = edited(t, greeting, (text) => text.replace('"sandbox":"read-only"', `$&,${fields}`));
    const { recording: run, unserved, egress } = await runPlan(planOf(recording), context, release);
    t.match(JSON.stringify(framesOf(run)), /"modelProvider":"tape_\w+".*"delta":"Hello"/, fields);
    t.same([unserved, egress], [[], []]);
  }
});

t.test('what cannot be repeated in full is not passed', async (t) => {
  const substantial = async (recording) =>
    (await redrive(recording, context)).unchecked.filter(({ substantial }) => substantial);
  const unknownItem = edited(t, greeting, (text) =>
    text.replaceAll('"type":"reasoning"', '"type":"telepathy"'),
  );
  t.match(await substantial(unknownItem), [{ reason: 'an item of type telepathy cannot be repeated' }]);
  const serverOnly = edited(t, greeting, (text) => text.replace(/^\{"_sent".*\n/gm, ''));
  t.match(await substantial(serverOnly), [{ reason: 'it has no client frames' }]);
  const exec = edited(t, greeting, (text) => text + jsonl([{ _meta: { cmd: ['codex', 'exec', 'Hello'] } }]));
  t.match(await substantial(exec), [{ reason: 'codex exec Hello` is not run again' }]);
});

t.test("an id that was scrubbed to a short name stands for this run's", async (t) => {
  const { id } = framesOf(greeting).find(({ result }) => result?.thread).result.thread;
  t.same(
    await redrive(
      edited(t, greeting, (text) => text.replaceAll(id, 't1')),
      context,
    ),
    CLEAN,
  );
});
