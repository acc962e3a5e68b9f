import t from 'tap';
import { PIXEL } from '../../harness/backend/script.ts';
import { golden, NEW, OLD, tape } from '../support/cli.ts';
import { view } from '../support/goldens.ts';

for (const version of [OLD, NEW]) {
  const claim = (name, check) => t.test(`${name} on ${version}`, async (t) => check(t, view(version, name)));

  claim('24-sub-agents', async (t, { params, responses, items }) => {
    const parents = responses('thread/start').map(({ result }) => result.thread.id);
    const speaker = (threadId) => (parents.includes(threadId) ? 'parent' : 'child');
    t.same(
      params('item/completed')
        .filter(({ item }) => item.type === 'agentMessage')
        .map(({ threadId, item }) => `${speaker(threadId)}: ${item.text}`),
      [
        'child: There are three.',
        'parent: It found three.',
        'child: There are none.',
        'parent: It found no ducks.',
        'child: There are three.',
        'parent: It found three.',
      ],
    );
    t.same(
      params('turn/completed').map(({ threadId }) => speaker(threadId)),
      ['child', 'parent', 'child', 'parent', 'child', 'parent'],
    );
    t.same(
      items('item/completed', 'collabAgentToolCall').map(({ tool }) => tool),
      ['wait', 'wait', 'spawnAgent', 'wait', 'closeAgent'],
    );

    const { stdout } = await tape(['show', golden(version, '24-sub-agents')]);
    t.same(
      [...new Set(stdout.match(/(?<=── ).*, turn \d/g))],
      [
        'thread 1, turn 1',
        'thread 1 › thread 2, turn 1',
        'thread 1, turn 2',
        'thread 1 › thread 2, turn 2',
        'thread 3, turn 1',
        'thread 3 › thread 4, turn 1',
      ],
    );
  });

  claim('25-search-and-images', (t, { items, observed }) => {
    t.match(items('item/completed', 'webSearch'), [{ query: 'greylag goose' }]);
    const [image] = items('item/completed', 'imageGeneration');
    t.match(image, { status: 'completed', result: PIXEL });
    t.match(items('item/completed', 'imageView'), [{ path: image.savedPath }]);
    t.equal(observed.saved, true);
  });

  claim('26-terminal', (t, { params, items }) => {
    const [{ id, processId, aggregatedOutput }] = items('item/completed', 'commandExecution');
    t.match(params('item/commandExecution/terminalInteraction'), [
      { itemId: id, processId, stdin: 'goose\n' },
    ]);
    t.match(aggregatedOutput, 'Hello, goose');
  });

  claim('27-retry-and-usage', (t, { params, items, turns }) => {
    t.match(params('error'), [{ willRetry: true, turnId: turns[0].id }]);
    t.equal(turns[0].status, 'completed');
    t.same(items('item/completed', 'reasoning')[0].summary, []);
    t.match(params('thread/tokenUsage/updated').at(-1).tokenUsage.last, {
      inputTokens: 12_000,
      cachedInputTokens: 9_000,
      outputTokens: 700,
      reasoningOutputTokens: 640,
    });
  });

  claim('28-plan-mode', (t, { responses, items }) => {
    t.same(
      responses('collaborationMode/list')[0].result.data.map(({ mode }) => mode),
      ['plan', 'default'],
    );
    t.match(items('item/completed', 'plan'), [{ text: '- Dig a pond\n- Add geese\n' }]);
  });

  claim('29-close-and-logout', (t, { responses, methods, observed }) => {
    const closes = version === NEW;
    t.same(responses('app/list')[0].result.data, []);
    t.equal(methods.includes('thread/closed'), closes);
    t.equal(responses('thread/loaded/list')[0].result.data.length, closes ? 0 : 1);
    t.equal(responses('account/read')[0].result.account, null);
    t.equal(observed.hasLogin, false);
  });
}
