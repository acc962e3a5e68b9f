import { readFileSync } from 'node:fs';
import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { drive } from '../../harness/drift/redrive/drive.ts';
import { departures, gapsIn } from '../../harness/drift/redrive/gaps.ts';
import { planOf } from '../../harness/drift/redrive/plan.ts';
import { golden, NEW, OLD } from '../support/cli.ts';
import { fromLines, viewOf } from '../support/goldens.ts';
import { play } from '../support/codex.ts';

/** The frames of a golden alone, as another tool would have captured them. */
function capture(version, name) {
  const lines = readFileSync(golden(version, name), 'utf8').trim().split('\n');
  return fromLines(lines.map((line) => JSON.parse(line)).filter(({ _meta, _note }) => !_meta && !_note));
}

/** Asserts that all of the recording is reproduced, and gives a view of the run. */
async function redriven(t, version, recording) {
  const plan = planOf(recording);
  const run = await drive(plan, { release: await resolveRelease(version) });
  const departed = [...departures(plan, run, recording.path, version).values()];
  t.same([...plan.skipped, ...departed, ...gapsIn(run, plan, recording, version, true)], []);
  t.same(run.problems, []);
  return viewOf(run.recording);
}

const itemTypes = ({ params }) => params('item/completed').map(({ item }) => item.type);
const said = ({ items }) => items('item/completed', 'agentMessage').map(({ text }) => text);

const CHECKS = {
  '24-sub-agents': said,
  '25-search-and-images': itemTypes,
  '26-terminal': ({ params, items }) => [
    params('item/commandExecution/terminalInteraction').length,
    items('item/completed', 'commandExecution')[0].exitCode,
  ],
  '27-retry-and-usage': ({ params, items }) => [
    params('error').map(({ willRetry }) => willRetry),
    params('thread/tokenUsage/updated').map(({ tokenUsage }) => tokenUsage.last),
    items('item/completed', 'reasoning').map(({ summary }) => summary),
  ],
  '28-plan-mode': ({ items }) => items('item/completed', 'plan').map(({ text }) => text),
  '29-close-and-logout': ({ methods, responses }) => [
    methods.includes('thread/closed'),
    responses('thread/loaded/list')[0].result.data.length,
    responses('account/read')[0].result,
  ],
};

for (const version of [OLD, NEW]) {
  for (const [name, pick] of Object.entries(CHECKS)) {
    t.test(`${name} on ${version} is re-driven from its frames alone`, async (t) => {
      const recording = capture(version, name);
      t.same(pick(await redriven(t, version, recording)), pick(viewOf(recording)));
    });
  }
}

t.test("a sub-agent's question is asked again, and its thread can be read afterwards", async (t) => {
  const { recording, failure } = await play({}, async ({ codex, model }) => {
    const thread = await codex.startThread();
    model.reply(
      { agent: 'a', task: 'First', steps: [{ say: 'One' }] },
      { agent: 'b', task: 'Second', steps: [{ say: 'Two' }] },
      { wait: 'a' },
      { wait: 'b' },
    );
    await thread.runTurn('Delegate');
    model.reply({ agent: 'b', task: 'Third', steps: [{ run: 'true', escalate: 'Why' }] }, { wait: 'b' });
    const turn = await thread.startTurn('Again');
    const { threadId } = await codex.answer('item/commandExecution/requestApproval', { decision: 'decline' });
    await turn.completed();
    await codex.request('thread/read', { threadId });
  });
  t.equal(failure, undefined);
  const { params, responses } = await redriven(t, NEW, recording);
  t.equal(
    responses('thread/read')[0].result.thread.id,
    params('item/commandExecution/requestApproval')[0].threadId,
  );
});
