import { join } from 'node:path';
import t from 'tap';
import { openTape } from '../../harness/index.ts';
import { DEFAULT_MESSAGE, ScriptedModel } from '../../harness/backend/model.ts';
import { loadScript } from '../../harness/backend/script-file.ts';
import { folder } from '../support/cli.ts';

const user = (text) => ({ role: 'user', content: [{ type: 'input_text', text }] });
const ask = (model, input, turn = 'turn') => model.respond({ input }, turn).map(({ step }) => step);

t.test('`when` picks a reply, the others go in order, and the rest get the default', async (t) => {
  const model = new ScriptedModel([
    { steps: [{ say: '1' }] },
    { when: 'cat', steps: [{ say: 'meow' }] },
    { steps: [{ say: '2' }] },
  ]);
  const said = ['a cat', 'a', 'b', 'c', 'cat again'].map((prompt) => ask(model, [user(prompt)])[0].say);
  t.same(said, ['meow', '1', '2', DEFAULT_MESSAGE, 'meow']);
  t.same(model.unscripted, ['c']);
});

t.test("neither earlier prompts nor Codex's own context count as the prompt", async (t) => {
  const model = new ScriptedModel([{ when: 'cat', steps: [{ say: 'meow' }] }]);
  ask(model, [user('cat'), { role: 'assistant' }, user('dog'), user('<skill>cat</skill>')]);
  t.same(model.unscripted, ['dog']);
});

t.test('a reply is split at each tool call, and goes on only in its own turn', async (t) => {
  const model = new ScriptedModel([
    { steps: [{ say: 'a' }, { run: 'ls' }, { say: 'b' }] },
    { steps: [{ say: 'next' }] },
  ]);
  const output = { type: 'function_call_output', call_id: 'call_1_2' };
  t.same(ask(model, [user('go')]), [{ say: 'a' }, { run: 'ls' }]);
  t.same(ask(model, [output, user('instead')], 'later turn'), [{ say: 'next' }]);
  t.same(ask(model, [user('go'), output]), [{ say: 'b' }]);
});

t.test('a retry gets the steps after a failure, or else the same failure', async (t) => {
  const down = { http: { status: 500 } };
  const model = new ScriptedModel([
    { steps: [{ say: 'a' }, { fail: 'disconnect' }, down, { say: 'b' }] },
    { steps: [{ say: 'c' }, { fail: 'disconnect' }] },
    { steps: [{ http: { status: 401 } }] },
    { steps: [{ say: 'logged in' }] },
  ]);
  const thrice = (turn) => [1, 2, 3].map(() => ask(model, [user('go')], turn));
  t.same(thrice('one'), [[{ say: 'a' }, { fail: 'disconnect' }], [down], [{ say: 'b' }]]);
  t.same(thrice('two').slice(1), [[{ fail: 'disconnect' }], [{ fail: 'disconnect' }]]);
  t.same(thrice('three')[1], [{ say: 'logged in' }], 'a 401 goes on to the next reply');
});

t.test('a reply goes on after a compaction has dropped its call from the history', async (t) => {
  const model = new ScriptedModel([{ steps: [{ run: 'ls' }, { say: 'b' }] }]);
  ask(model, [user('go')]);
  const output = { type: 'function_call_output', call_id: 'call_1_1', output: '' };
  t.same(ask(model, [user('go'), output, { type: 'compaction_trigger' }]), [{ compact: true }]);
  t.same(ask(model, [user('go'), { type: 'compaction' }]), [{ say: 'b' }]);
});

t.test("a sub-agent's task is its prompt, and its late report needs no reply", async (t) => {
  const model = new ScriptedModel([
    { when: 'count', steps: [{ say: 'three' }] },
    { when: 'go', steps: [{ say: 'a' }] },
  ]);
  const message = (...content) => ({ type: 'agent_message', content });
  t.same(ask(model, [message({ text: 'NEW_TASK' }, { encrypted_content: 'count' })], 'child'), [
    { say: 'three' },
  ]);
  ask(model, [user('go')]);
  t.same(ask(model, [user('go'), { role: 'assistant' }, message({ text: 'count: three' })]), []);
  t.same(ask(model, [user('go'), { role: 'assistant' }, user('<subagent_notification>count')]), []);
  t.same(model.unscripted, []);
});

t.test('a script file is read as saved, and its mistakes are named', async (t) => {
  const root = folder(t, {
    'good.json': '\uFEFF[\r\n{"steps":[{"say":["a",{"gate":"g"}]}]}\r\n]',
    'typo.json': '[\n{"steps":[\n{"sya":"a"}]}]',
    'stray.json': '[{"steps":[{"mcp":{"server":"a","tool":"b"},"arguments":{}}]}]',
    'child.json': '[{"steps":[{"agent":"a","task":"b","steps":[\n{"say":1}]}]}]',
    'two.json': '[{"steps":[{"say":"a","run":"b"}]}]',
  });
  t.same(await loadScript(join(root, 'good.json')), [{ steps: [{ say: ['a', { gate: 'g' }] }] }]);
  const typo = await loadScript(join(root, 'typo.json')).catch((error) => `${error.message} ${error.hint}`);
  t.match(typo, /typo\.json:3: .*sya.*say/);
  await t.rejects(loadScript(join(root, 'two.json')), /say and run cannot share a step/);
  await t.rejects(loadScript(join(root, 'stray.json')), /mcp step does not take arguments/);
  await t.rejects(loadScript(join(root, 'child.json')), /child\.json:2: /);
});

t.test('a step with two verbs is refused wherever it is given', async (t) => {
  const two = { say: 'a', run: 'ls' };
  await t.rejects(openTape(join(folder(t), 'a.jsonl'), { record: 'once', model: [{ steps: [two] }] }), {
    code: 'bad-input',
    message: /model\[0\]\.steps\[0\]: say and run cannot share a step/,
  });
  t.throws(() => new ScriptedModel().reply({ agent: 'a', task: 'b', steps: [two] }), {
    message: /reply\.steps\[0\]\.steps\[0\]: say and run/,
  });
  t.strictSame(await loadScript([{ steps: [{ say: 'a', run: undefined }] }]), [{ steps: [{ say: 'a' }] }]);
});
