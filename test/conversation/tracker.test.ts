import t from 'tap';
import { conversationOf, messagesOf } from '../../harness/conversation/conversation.ts';
import { originsOf } from '../../harness/conversation/origins.ts';
import { Tracker } from '../../harness/conversation/tracker.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { golden, NEW } from '../support/cli.ts';
import { allGoldens, lines, recordingOf, uuid } from '../support/replay.ts';

const client = (frame) => ({ kind: 'client', frame, line: 0 });
const server = (frame) => ({ kind: 'server', frame, line: 0 });
const outline = (...entries) =>
  messagesOf({ entries }).map(({ entry, kind, method }) => `${entry.kind} ${kind} ${method}`);

t.test('the two sides count their ids separately, and a repeated answer counts once', async (t) => {
  const answer = client({ id: 0, result: {} });
  t.same(
    outline(
      client({ id: 0, method: 'start' }),
      server({ id: 0, method: 'ask' }),
      answer,
      answer,
      server({ id: 0, error: {} }),
    ),
    ['client request start', 'server request ask', 'client response ask', 'server response start'],
  );
});

t.test('a reused id belongs to the oldest open request, and "1" is not 1', async (t) => {
  const responses = ['1', 1, 1].map((id) => server({ id, result: {} }));
  t.same(outline(client({ id: 1, method: 'a' }), client({ id: 1, method: 'b' }), ...responses).slice(2), [
    'server response ',
    'server response a',
    'server response b',
  ]);
});

const conversation = (recorded) => conversationOf(recordingOf(recorded).processes[0]);

t.test('a fork names its source and belongs to the thread that it opens', async (t) => {
  const { messages } = conversationOf(readRecording(golden(NEW, '05-resume-and-fork')).processes.at(-1));
  const forks = messages.filter(({ role }) => role === 'forks-thread');
  t.equal(forks.length, 2, 'the request and its response');
  for (const { named, opened, thread } of forks) {
    t.same([named.number, opened.number, thread.number, opened.forkedFrom.number], [1, 2, 2, 1]);
    t.same([named.opening.method, opened.opening.method], ['thread/resume', 'thread/fork']);
  }
});

t.test('in every golden, each completed turn knows its request, start and status', async (t) => {
  const threads = allGoldens()
    .flatMap((path) => readRecording(path).processes)
    .flatMap((process) => [...conversationOf(process).threads.values()]);
  const turns = threads.flatMap(({ turns }) => [...turns.values()]).filter(({ completed }) => completed);
  const broken = turns.filter(
    (turn) => !turn.status || turn.started?.turn !== turn || (turn.request && turn.request.turn !== turn),
  );
  t.same(
    broken.map(({ completed }) => completed.entry.line),
    [],
  );
  const starters = new Set(turns.map(({ request }) => request?.method));
  t.ok(['turn/start', 'review/start', 'thread/compact/start'].every((method) => starters.has(method)));
});

t.test(
  'an answer belongs to the item of its question, and a turn may start before its response',
  async (t) => {
    const [threadId, turnId] = [uuid(1), uuid(2)];
    const tracker = new Tracker();
    const request = tracker.add('client', { id: 1, method: 'turn/start', params: { threadId } });
    const { turn } = tracker.add('server', {
      method: 'turn/started',
      params: { threadId, turn: { id: turnId } },
    });
    tracker.add('server', { id: 1, result: { turn: { id: turnId } } });
    const item = { id: 'call', type: 'fileChange' };
    tracker.add('server', { method: 'item/started', params: { threadId, turnId, item } });
    tracker.add('server', { id: 0, method: 'ask', params: { threadId, turnId, itemId: 'call' } });
    t.equal(tracker.unanswered.server.all.length, 1);
    const answer = tracker.add('client', { id: 0, result: {} });
    t.ok(turn.request === request && request.turn === turn && turn.thread.running === turn);
    t.same([answer.method, answer.turn.id, answer.item.type], ['ask', turnId, 'fileChange']);
    t.ok(tracker.unanswered.server.isEmpty);
  },
);

t.test("a sub-agent's thread knows its parent, and no file can make a circle", async (t) => {
  const says = (thread, item) => ({
    method: 'item/completed',
    params: { threadId: uuid(thread), turnId: 't', item: { id: 'call', ...item } },
  });
  const { threads } = conversation([
    says(1, { kind: 'started', agentThreadId: uuid(2) }),
    says(2, { tool: 'spawnAgent', receiverThreadIds: [uuid(3)] }),
    { method: 'thread/started', params: { thread: { id: uuid(4), parentThreadId: uuid(1) } } },
    says(3, { kind: 'started', agentThreadId: uuid(1) }),
    says(1, { tool: 'wait', receiverThreadIds: [uuid(5)] }),
  ]);
  t.same(
    [...threads.values()].map(({ parent }) => parent?.number ?? 0),
    [0, 1, 2, 1],
  );
});

t.test('a tracker that forgets keeps the numbers of its turns, and none of their frames', async (t) => {
  const tracker = new Tracker({ forgets: true });
  const { entries } = recordingOf([...lines.turn(1, 1, 'a'), ...lines.turn(2, 1, 'b')]).processes[0];
  for (const entry of entries) tracker.addEntry(entry);
  const turns = [...tracker.threads.get(uuid(1)).turns.values()];
  t.same(
    turns.map(({ number, status, request, completed }) => `${number} ${status} ${request ?? completed}`),
    ['1 completed undefined', '2 completed undefined'],
  );
});

t.test('an id is made by the side that says it first, unless it is that of a thread', async (t) => {
  const origins = originsOf(
    recordingOf([
      ...lines.turn(1, 1, `see ${uuid(7)}`, { params: { clientUserMessageId: uuid(8) }, reply: uuid(9) }),
    ]),
  );
  t.same(
    [1, 7, 8, 9].map((number) => origins.get(uuid(number))).map((it) => `${it.madeBy} ${it.isProtocolId}`),
    ['server true', 'client false', 'client true', 'server false'],
  );
});
