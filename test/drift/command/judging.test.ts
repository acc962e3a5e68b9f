import fc from 'fast-check';
import t from 'tap';
import { rankCauses } from '../../../harness/drift/command/cause.ts';
import { describeOutput } from '../../../harness/drift/command/output.ts';
import { pairProcesses } from '../../../harness/drift/command/pairs.ts';
import { Runner } from '../../../harness/drift/command/runner.ts';
import { ValueTrial } from '../../../harness/drift/command/try-values.ts';
import { verdictOn } from '../../../harness/drift/command/verdict.ts';
import { stepsTo, substitute } from '../../../harness/tapes/checked/substitution.ts';

const [RELEASE, CONTROL] = ['2.0.0', '1.0.0'].map((version) => ({ release: { version } }));
const runThat = (fails, fields) => ({
  failure: fails ? 'exited with 1' : undefined,
  output: '',
  tapes: [],
  ...fields,
});

/** The verdict on tests whose `nth` run of all fails if `fails` says so. */
function verdictIf(fails) {
  const runner = new Runner({ command: [], options: {}, recordings: [] });
  let nth = 0;
  runner.runOnce = async (plan) => runThat(fails(++nth, plan === RELEASE));
  return verdictOn(runner, RELEASE, CONTROL);
}

t.test('tests are broken only if they keep failing on the release, and pass on the control', async (t) => {
  t.equal(await verdictIf(() => false), 'passes');
  t.equal(await verdictIf((_, isRelease) => isRelease), 'broken');
  t.equal(await verdictIf(() => true), 'fails-on-control');
  t.equal(await verdictIf((nth) => nth === 1), 'flaky');
  t.equal(
    await verdictIf((nth, isRelease) => isRelease && nth !== 2),
    'broken',
    'one lucky run hides no break',
  );
  t.equal(
    await verdictIf((nth, isRelease) => isRelease || nth === 3),
    'broken',
    'a flaky test hides no break',
  );
});

t.test('tests that fail by a rhythm of up to three runs are never called broken', async (t) => {
  for (const rhythm of ['FP', 'PF', 'FPP', 'PFP', 'PPF', 'FFP', 'FPF', 'PFF'])
    t.not(await verdictIf((nth) => rhythm[(nth - 1) % rhythm.length] === 'F'), 'broken', rhythm);
});

const siteOf = (method, tapes = ['a']) => ({
  method,
  path: 'x',
  steps: [{ key: 'x' }],
  tapes,
  seen: new Set(['usual']),
});
const enumOf = (name, size, sites) => ({
  name,
  former: ['usual', 'old'],
  gained: Array.from({ length: size }, (_, index) => `${name}-${index}`),
  sites,
});

/** Tries the enums on tests that fail if `fails` says so of any one substitution. */
async function trialOf(enums, fails, { failsAsItIs = () => false, applies = () => true } = {}) {
  const plans = [];
  const runOnce = async (plan) => {
    plans.push(plan);
    const applied = applies(plan) ? [...plan.substitutions.keys()] : [];
    return runThat(failsAsItIs(plan) || plan.substitutions.some((one) => fails(one, plan)), {
      tapes: [{ applied }],
    });
  };
  const trial = new ValueTrial(
    { runOnce },
    { ...RELEASE, passed: runThat(false), replays: true, isFlaky: false },
  );
  await trial.run(enums);
  const rejected = trial.rejections
    .flatMap(({ values }) => values.map(String))
    .sort((a, b) => (a < b ? -1 : 1));
  return { rejected, plans, rejections: trial.rejections, unchecked: trial.unchecked };
}

t.test('exactly the values that a client rejects are found, however many it rejects', async (t) => {
  const enums = [3, 1, 2, 4, 1].map((size, index) => enumOf(`e${index}`, size, [siteOf('a'), siteOf('b')]));
  const property = fc.asyncProperty(fc.subarray(enums.flatMap(({ gained }) => gained)), async (bad) => {
    const { rejected, rejections } = await trialOf(
      enums,
      ({ method, value }) => method === 'b' && bad.includes(value),
    );
    const methods = rejections.flatMap(({ sites }) => sites.map(({ method }) => method));
    return rejected.join() === bad.toSorted().join() && methods.every((method) => method === 'b');
  });
  await t.resolves(fc.assert(property, { seed: 16, numRuns: 200 }));
  t.equal((await trialOf(enums, () => false)).plans.length, 4, 'a sound client needs one run for each round');
});

t.test('a test that expects the usual value says nothing, and hides no other test', async (t) => {
  const enums = [enumOf('plan', 1, [siteOf('read', ['a', 'b', 'c'])])];
  t.match(await trialOf(enums, () => true), {
    rejected: { length: 0 },
    unchecked: [{ reason: 'say nothing' }],
  });
  const { rejected } = await trialOf(enums, ({ tapes, value }) => tapes.includes('a') || value !== 'old');
  t.same(rejected, ['plan-0']);
});

t.test('real Codex has the last word on a value', async (t) => {
  const enums = [enumOf('plan', 1, [siteOf('read')])];
  const isNew = ({ value }) => value !== 'old';
  const onReplay = ({ replays }) => replays;
  const rejectedBy = async (...tests) => (await trialOf(enums, ...tests)).rejected;
  t.same(
    await rejectedBy((one, plan) => isNew(one) && plan.replays),
    [],
    'a client that leaves the recording',
  );
  t.same(await rejectedBy(isNew, { failsAsItIs: onReplay }), ['plan-0'], 'a stale recording');
  t.same(
    await rejectedBy((one, plan) => isNew(one) && !plan.replays, { applies: (plan) => !plan.replays }),
    ['plan-0'],
    'a recording without the field',
  );
  t.match((await trialOf(enums, () => false, { applies: () => false })).unchecked, [
    { reason: 'was not tried' },
  ]);
});

t.test('a substitution keeps to objects of its type, and adds to a list of values', async (t) => {
  const items = [
    { type: 'command', status: 'done', tags: ['a'] },
    { type: 'patch', status: 'done' },
    { type: 'command' },
  ];
  const frame = { params: { items } };
  const changed = (...path) => {
    const one = {
      method: 'm',
      steps: stepsTo(frame, ['params', 'items', 0, ...path]),
      tapes: ['t'],
      value: 'new',
    };
    t.same(substitute([one], 'other', { method: 'm' }, new Set()), []);
    return substitute([one], 't', { method: 'm' }, new Set())[0].change(frame).params.items;
  };
  t.strictSame(changed('status'), [{ ...items[0], status: 'new' }, items[1], items[2]]);
  t.strictSame(changed('tags', 0), [{ ...items[0], tags: ['a', 'new'] }, items[1], items[2]]);
});

t.test('processes are paired by what their clients asked, in any order', async (t) => {
  const processOf = (...prompts) => ({
    meta: { cmd: ['codex', 'app-server'] },
    entries: prompts.map((text) => ({
      kind: 'client',
      frame: { method: 'turn/start', params: { input: [{ text }] } },
    })),
  });
  const before = [processOf('a'), processOf('b', 'c'), processOf('a', 'b'), processOf('d')];
  const after = [processOf('a', 'b'), processOf('b'), processOf('a')];
  const pairs = pairProcesses(before, after);
  t.same(
    before.map((process) => after.indexOf(pairs.get(process))),
    [2, 1, 0, -1],
  );
});

t.test("the failing test's output picks the cause among the differences", async (t) => {
  const differences = [
    { rule: 'frame-removed', severity: 'breaking', message: 'cut short', where: 'a.jsonl' },
    {
      rule: 'field-removed',
      severity: 'breaking',
      message: 'gone',
      path: 'result.isPinned',
      where: 'a.jsonl',
    },
    { rule: 'field-added', severity: 'additive', message: 'new', path: 'result.projectId', where: 'b.jsonl' },
    { rule: 'client-changed', severity: 'risky', message: 'reacted', where: 'c.jsonl' },
  ];
  const rank = (line, hasHung = false) => rankCauses(differences, [line], hasHung);
  t.match(rank('unknown field `project_id`'), {
    causes: [{ message: 'new' }],
    tapes: ['b.jsonl', 'a.jsonl', 'c.jsonl'],
  });
  t.equal(rank('1 failed').causes[0].message, 'gone');
  t.equal(rank('', true).causes[0].message, 'cut short', 'a client that hangs waits for something');
});

t.test('of the output, the lines are shown that name the failure', async (t) => {
  const passed = runThat(false, { output: 'ok 1 - reports an error (1.5 ms)\n' });
  const output =
    'ok 1 - reports an error (2.25 ms)\n  File "a.py", line 1\n    assert x\n\u001b[31mKeyError: id\u001b[0m\n';
  t.same(describeOutput(runThat(true, { output }), [passed]), ['The command printed:', '  KeyError: id']);
});
