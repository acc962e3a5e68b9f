import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { addFile } from '../../harness/backend/script.ts';
import { NEW, OLD } from '../support/cli.ts';
import { play } from '../support/codex.ts';

const REFUSED = [
  [{ run: 'touch x' }, /Read-only file system/],
  [{ run: 'ls', escalate: 'why' }, /approval policy is Never/],
  [{ stdin: 'x' }, /Unknown process id/],
  [{ patch: addFile('a', 'b') }, /patch rejected/],
  [{ patch: 'not a patch' }, /verification failed/],
  [{ plan: [{ step: 'a', status: 'pending' }] }, /unsupported call: update_plan.*update_plan\.enabled/],
  [{ viewImage: 'none.png' }, /unable to locate image/],
  [{ close: 'nobody' }, /nobody/],
  [{ mcp: { server: 'none', tool: 'x' } }, /unsupported call/],
  [{ tool: 'none' }, /unsupported call: none/],
  [{ tool: 'exec_command', arguments: {} }, /missing field/],
  [{ propose: 'A plan' }, /no item.*Plan mode/],
];

/** The sentences about the steps that did not happen, after `body` has had its way with a new thread. */
async function missed(options, body, version = NEW) {
  let model;
  await play(
    options,
    async (context) => {
      ({ model } = context);
      await body(await context.codex.startThread({ approvalPolicy: 'never' }), context);
    },
    { version },
  );
  return model.problems();
}

t.test(
  'each kind of step that Codex refuses is reported with the reason, unless it is optional',
  async (t) => {
    const problems = await missed({}, async (thread, { model }) => {
      // The first command prints something, or the run would be repeated for having lost all output.
      model.reply({ run: 'echo fine; false' }, ...REFUSED.map(([step]) => step));
      await thread.runTurn('Go');
      model.reply(...REFUSED.map(([step]) => Object.assign({ optional: true }, step)));
      await thread.runTurn('Again');
    });
    t.equal(problems.length, REFUSED.length);
    for (const [index, [step, reason]] of REFUSED.entries()) {
      t.match(problems[index], JSON.stringify(step));
      t.match(problems[index], reason);
    }
  },
);

t.test('a refusal fails the scenario, unless the scenario records what the model was told', async (t) => {
  const run = (observes) =>
    play({}, async ({ codex, model, observeModel }) => {
      model.reply({ tool: 'none' });
      await (await codex.startThread()).runTurn('Go');
      if (observes) observeModel();
    });
  t.match((await run(false)).failure, /did not happen/);
  t.equal((await run(true)).failure, undefined);
});

t.test('a client that has opted out of items is judged by what the model was told', async (t) => {
  const capabilities = { optOutNotificationMethods: ['item/started', 'item/completed'] };
  const problems = await missed({ capabilities }, async (thread, { model }) => {
    model.reply(
      { run: 'true' },
      { search: 'geese' },
      { agent: 'a', task: 'b', steps: [] },
      { wait: 'a' },
      { tool: 'none' },
    );
    await thread.runTurn('Go');
  });
  t.match(problems, [/unsupported call: none/]);
  t.equal(problems.length, 1);
});

t.test(
  'steps that Codex never asks for are reported, and those that the client cuts off are not',
  async (t) => {
    const problems = await missed({ retries: false }, async (thread, { model }) => {
      model.reply({ say: ['a', model.gate()] }, { run: 'true' }, { say: 'cut off' });
      const turn = await thread.startTurn('Go');
      await turn.waitFor('item/agentMessage/delta');
      await turn.interrupt();
      await turn.completed();
      model.reply({ say: 'a' }, { http: { status: 400 } });
      await thread.runTurn('Go');
      model.reply({ fail: { code: 'context_length_exceeded', message: 'Too long.' } }, { say: 'never' });
      await thread.runTurn('Go');
    });
    t.match(problems, [/"http".*the response had begun/, /"never".*did not try again/]);
    t.equal(problems.length, 2);
  },
);

for (const version of [OLD, NEW]) {
  t.test(`a call waits for an MCP server that misses the grace period of ${version}`, async (t) => {
    const slow = {
      transport: 'http',
      gate: 'start',
      tools: { echo: { annotations: { readOnlyHint: true } } },
    };
    const problems = await missed(
      { mcp: { slow } },
      async (thread, { model }) => {
        model.reply({ say: 'Calling' }, { mcp: { server: 'slow', tool: 'echo' } }, { say: 'Done' });
        const turn = await thread.startTurn('Go');
        await turn.waitFor('item/agentMessage/delta');
        model.open('start');
        await turn.completed();
        const types = turn.seen('item/completed').map(({ item }) => item.type);
        t.same(types, ['userMessage', 'agentMessage', 'mcpToolCall', 'agentMessage']);
      },
      version,
    );
    t.same(problems, []);
  });
}

for (const version of [OLD, NEW]) {
  t.test(`a patch is applied for a model that ${version} gives no patch tool`, async (t) => {
    const text = 'EOF\n$(false) `false`\n';
    const body = async ({ codex, model, workspace }) => {
      const thread = await codex.startThread({ model: 'made-up', sandbox: 'workspace-write' });
      model.reply({ patch: addFile('a.txt', text) });
      await thread.runTurn('Go');
      t.match(thread.seen('item/completed').at(-1).item, { type: 'fileChange', status: 'completed' });
      t.equal(readFileSync(join(workspace, 'a.txt'), 'utf8'), text);
    };
    t.equal((await play({}, body, { version })).failure, undefined);
  });
}
