import { readFileSync } from 'node:fs';
import t from 'tap';
import { golden, NEW, OLD } from '../support/cli.ts';
import { FIRST_TWELVE, view } from '../support/goldens.ts';

const textsOf = (items) => items.map((item) => item.text ?? item.content[0].text);

for (const version of [OLD, NEW]) {
  const isNew = version === NEW;
  const claim = (name, check) => t.test(`${name} on ${version}`, async (t) => check(t, view(version, name)));

  claim('01-handshake-and-turn', (t, { responses, params, items, turns, methods }) => {
    t.match(responses('initialize')[0].result.userAgent, `/${version} `);
    t.same(
      turns.map(({ status }) => status),
      ['completed', 'completed'],
    );
    t.same(textsOf(items('item/completed', 'agentMessage')), ['Hello, world.', 'Goodbye.']);
    t.equal(
      params('item/agentMessage/delta')
        .map(({ delta }) => delta)
        .join(''),
      'Hello, world.Goodbye.',
    );
    t.same(
      params('item/started').map(({ item }) => item.id),
      params('item/completed').map(({ item }) => item.id),
    );
    t.same(
      params('thread/tokenUsage/updated').map(({ tokenUsage }) => tokenUsage.total.totalTokens),
      [110, 220],
    );
    t.same(
      params('account/rateLimits/updated').map(({ rateLimits }) => rateLimits.primary.usedPercent),
      [12, 12],
    );
    t.same(
      params('mcpServer/startupStatus/updated')
        .map(({ name, status }) => `${name} ${status}`)
        .sort(),
      ['docs', 'issues', 'search'].flatMap((name) => [`${name} ready`, `${name} starting`]),
    );
    t.equal(methods.includes('account/updated'), isNew);
    t.equal(methods.includes('item/reasoning/summaryPartAdded'), !isNew);
  });

  claim('02-approvals-and-tools', (t, { params, items, observed }) => {
    t.match(items('item/completed', 'commandExecution'), [
      { exitCode: 0, aggregatedOutput: 'Remember the milk.\n' },
    ]);
    t.equal(params('item/commandExecution/requestApproval').length, isNew ? 1 : 0);
    t.equal(params('item/fileChange/requestApproval').length, 2);
    t.same(
      items('item/completed', 'fileChange').map(({ status }) => status),
      ['completed', 'declined'],
    );
    t.equal(params('turn/diff/updated').length, isNew ? 2 : 3);
    t.same(observed.files, ['a.txt']);
  });

  claim('03-steer-and-queue', (t, { responses, params, items, turns }) => {
    const [stale, steered] = responses('turn/steer');
    const [first, second, midTurn] = responses('turn/start').map(({ result }) => result.turn.id);
    t.match(stale.error, { code: -32600, message: 'expected active turn id `stale-turn`' });
    t.equal(steered.result.turnId, first);
    t.same(
      turns.map(({ id }) => id),
      [first, second],
    );
    t.equal(midTurn === second, isNew);
    const inputs = params('item/completed').filter(({ item }) => item.type === 'userMessage');
    t.same(
      inputs.map(({ turnId }) => turnId),
      [first, first, second, second],
    );
    t.equal(items('item/started', 'agentMessage').length, 4);
    t.equal(items('item/completed', 'agentMessage').length, isNew ? 2 : 4);
  });

  claim('04-interrupt', (t, { responses, items, turns, methods, observed }) => {
    t.same(
      turns.map(({ status }) => status),
      ['interrupted', 'interrupted', 'completed'],
    );
    t.equal(observed.commandSurvived, true);
    t.equal(methods[methods.indexOf('turn/completed') + 1], 'item/completed');
    t.match(items('item/completed', 'commandExecution'), [{ status: 'completed' }]);
    t.same(textsOf(items('item/completed', 'agentMessage')), ['Done.']);
    t.match(responses('turn/interrupt')[2].error, { code: -32600, message: 'no active turn to interrupt' });
  });

  claim('05-resume-and-fork', (t, { recording, responses, methods }) => {
    const turnCounts = (method) => responses(method).map(({ result }) => result.thread.turns.length);
    t.equal(recording.processes.length, 2);
    t.same(turnCounts('thread/resume'), [2, 2]);
    t.same(turnCounts('thread/fork'), [1]);
    t.equal(responses('thread/rollback')[0].error?.code, isNew ? -32600 : undefined);
    t.equal(methods.includes('thread/reverted'), isNew);
    t.same(turnCounts('thread/read'), [1]);
    const { thread } = responses('thread/read')[0].result;
    t.equal(thread.historyMode, isNew ? 'paginated' : 'legacy');
    t.equal(thread.turns[0].items[1].id, isNew ? 'msg_1_1' : 'item-2');
  });

  claim('06-probe-recipe', (t, { responses, methods }) => {
    const result = (method) => responses(method)[0].result;
    t.notOk(methods.includes('thread/started'));
    t.match(result('account/read').account, {
      type: 'chatgpt',
      email: 'tape@example.test',
      planType: 'plus',
    });
    t.equal(
      result('model/list').data.find(({ isDefault }) => isDefault).id,
      isNew ? 'gpt-6.3-astra' : 'gpt-5.6-sol',
    );
    t.equal(result('account/rateLimits/read').rateLimits.primary.usedPercent, 12);
    t.ok(result('permissionProfile/list').data.some(({ id }) => id === ':read-only'));
    t.ok(result('skills/list').data[0].skills.some(({ name }) => name === 'greet'));
    t.same(result('mcpServerStatus/list').data, []);
    t.equal(result('config/read').config.model_provider, null);
    t.ok(result('account/usage/read').summary);
    t.match(responses('no/such/method')[0].error, { code: -32600, message: 'unknown variant' });
  });

  claim('07-logged-out-and-login', (t, { responses, params }) => {
    t.same(
      responses('account/read').map(({ result }) => result.account),
      [null, { type: 'apiKey' }],
    );
    t.equal(responses('account/rateLimits/read')[0].error.code, -32600);
    t.ok(responses('thread/start')[0].result.thread.id);
    const { authUrl } = responses('account/login/start')[0].result;
    t.equal(
      new URL(new URL(authUrl).searchParams.get('redirect_uri')).hostname,
      isNew ? '127.0.0.1' : 'localhost',
    );
    t.equal(responses('account/login/cancel')[0].result.status, 'canceled');
    t.same(
      params('account/login/completed').map(({ success }) => success),
      [false, true],
    );
  });

  claim('08-logged-out-turn-end', (t, { turns }) => {
    t.equal(turns.length, 1);
    t.match(turns[0], { status: 'failed', error: { message: '401 Unauthorized' } });
    t.same(
      turns[0].error.codexErrorInfo,
      isNew ? { httpConnectionFailed: { httpStatusCode: 401 } } : 'other',
    );
  });

  claim('09-env-sensitivity', (t, { responses }) => {
    const [unset, empty, ...others] = responses('account/read').map(({ result }) => result.account);
    t.equal(responses('initialize')[0].result.codexHome, '/home/user/.codex');
    t.equal(unset.email, 'tape@example.test');
    t.equal(empty, null);
    t.same(others, [unset, unset, unset]);
  });

  claim('10-openai-api-key-ignored', (t, { recording, turns }) => {
    t.same(
      recording.processes.map(({ meta }) => 'OPENAI_API_KEY' in meta.env_extra),
      [false, true],
    );
    t.match(turns[0].error.message, '401 Unauthorized: Missing bearer');
    t.same(turns[1].error, turns[0].error);
  });

  claim('11-config-plan-compact', (t, { responses, params, items, turns, observed }) => {
    t.match(observed, { model: 'gpt-5.5', effort: 'low' });
    t.same(
      params('turn/plan/updated')[0].plan.map(({ status }) => status),
      ['completed', 'inProgress'],
    );
    t.equal(items('item/completed', 'contextCompaction').length, 1);
    t.ok(responses('turn/start').at(-1).result);
    t.match(turns.at(-1), { status: 'failed', error: { message: 'no-such-model' } });
  });

  claim('12-steer-race', (t, { responses }) => {
    const [early, running, idle, compacting] = responses('turn/steer').map(({ error }) => error?.message);
    t.equal(early, isNew ? undefined : 'no active turn to steer');
    t.same(
      [running, idle, compacting],
      [undefined, 'no active turn to steer', 'cannot steer a compact turn'],
    );
  });

  t.test(`no golden of ${version} holds anything of the host`, async (t) => {
    for (const name of FIRST_TWELVE) {
      t.notMatch(
        readFileSync(golden(version, name), 'utf8'),
        /\/codex-tape-\w{6}\b|\/root\b|node_modules|Debian|x86_64|sk-made/,
        name,
      );
    }
  });
}
