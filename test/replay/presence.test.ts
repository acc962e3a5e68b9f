import t from 'tap';
import { helloFrom, lines, playerOf, prompt, recordingOf, sentIn, uuid } from '../support/replay.ts';

const GOLDEN = { scenario: 'a-scenario' };
const MAIN = [...lines.thread(1, 1), ...lines.turn(2, 1, 'hi')];
const READ = lines.call(3, 'model/list', {});
const TITLE = [...lines.thread(3, 2, { ephemeral: true }), ...lines.turn(4, 2, 'title')];

function started(recorded, { client = 'test', meta, match } = {}) {
  const hello = helloFrom(client);
  const playing = playerOf(recordingOf([lines.meta(meta), ...lines.handshake(hello), ...recorded]), {
    match,
  });
  playing.send(hello);
  return playing;
}

/** What is missing once a client has had its one turn, in a recording that holds more `during` or `after` it. */
function missing({ during = [], after = [] }, options) {
  const recorded = [...lines.thread(1, 1), ...lines.turn(2, 1, 'hi', { middle: during }), ...after];
  const { send, player } = started(recorded, options);
  return send(...sentIn(MAIN)).finding ?? player.awaited?.message.method;
}

t.test('what a client waited for or ended with is required', async (t) => {
  t.equal(missing({ after: READ }), 'model/list');
  t.equal(missing({ after: TITLE }), 'thread/start');
  t.equal(missing({ during: TITLE }), 'thread/start');
  t.equal(missing({ after: TITLE.slice(0, -1) }), 'thread/start');
  t.equal(
    missing({ after: lines.call(3, 'thread/archive', { threadId: uuid(1) }).slice(0, 1) }),
    'thread/archive',
  );
  t.equal(missing({ after: lines.call(3, 'thread/readState/update', {}) }), 'thread/readState/update');
  for (const length of [1, 3])
    t.equal(missing({ after: lines.turn(3, 1, 'more').slice(0, length) }), 'turn/start');
});

t.test('what raced may be absent', async (t) => {
  t.equal(missing({ during: READ }), undefined);
  t.equal(missing({ during: READ, after: READ }), undefined);
  t.equal(missing({ after: READ.slice(0, 1) }), undefined);
  t.equal(missing({ during: TITLE.slice(0, -1) }), undefined);
  t.equal(missing({ after: READ }, { match: { background: ['model/list'] } }), undefined);
});

t.test('a read is required once, however often it was recorded', async (t) => {
  const recorded = [...READ, ...lines.call(4, 'account/read', {}), ...READ, ...READ];
  const [models, account] = sentIn(recorded);
  for (const frames of [
    [{ method: 'initialized' }, models, account],
    [account, models],
  ]) {
    const { send, player } = started(recorded);
    send(...frames.slice(0, -1));
    t.equal(player.awaited.message.method, frames.at(-1).method);
    send(frames.at(-1));
    t.equal(player.awaited, undefined);
  }
});

t.test("a known client's background work may be absent, and so may a golden's reads", async (t) => {
  const named = lines.call(5, 'thread/name/set', { threadId: uuid(1), name: 'Title' });
  t.equal(missing({ after: [...READ, ...TITLE, ...named] }, { client: 'codex-tui' }), undefined);
  t.equal(missing({ after: lines.turn(3, 1, 'more') }, { client: 'codex-tui' }), 'turn/start');
  const acp = { client: '@agentclientprotocol/codex-acp' };
  t.equal(missing({ during: TITLE, after: named }, acp), undefined);
  t.equal(missing({ after: READ }, acp), 'model/list');
  t.equal(missing({ after: READ }, { meta: GOLDEN }), undefined);
  t.equal(missing({ after: named }, { meta: GOLDEN }), 'thread/name/set');
});

t.test(
  "the TUI's background work is refused without a finding where it gets further than it did",
  async (t) => {
    const recorded = [...MAIN, ...TITLE.slice(0, 3)];
    const title = { id: 4, method: 'thread/start', params: { ephemeral: true, model: 'other' } };
    t.equal(started(recorded, { client: 'codex-tui' }).send(title).finding, undefined);
    t.equal(started(TITLE, { client: 'codex-tui' }).send(title).finding.rule, 'differs');
    t.equal(started(recorded).send(title).finding.rule, 'differs');

    const further = [
      { id: 4, method: 'thread/loaded/list', params: {} },
      prompt(4, uuid(2), 'title'),
      { id: 4, method: 'thread/readState/update', params: {} },
    ];
    for (const frame of further) {
      const [tui, other] = ['codex-tui', 'test'].map((client) => started(recorded, { client }));
      for (const { send } of [tui, other]) send(...sentIn(recorded));
      t.match(tui.send(frame), { frames: [{ id: 4, error: { code: -32600 } }], finding: undefined });
      t.equal(tui.send(prompt(5, uuid(1), 'extra')).finding.rule, 'unexpected');
      t.equal(other.send(frame).finding.rule, 'unexpected');
    }
  },
);

t.test('the TUI alone may leave out the default service tier', async (t) => {
  const verdict = (client, serviceTier) =>
    started(lines.turn(1, 1, 'hi', { params: { serviceTier } }), { client }).send(prompt(1, uuid(1), 'hi'))
      .finding;
  t.equal(verdict('codex-tui', 'default'), undefined);
  t.match(verdict('codex-tui', 'fast'), { path: 'params.serviceTier' });
  t.match(verdict('test', 'default'), { path: 'params.serviceTier' });
});
