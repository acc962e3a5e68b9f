import t from 'tap';
import { HELLO, lines, playerOf, prompt, recordingOf, sentIn, uuid } from '../support/replay.ts';

/** A player after the handshake. `refuse` is an edit that answers a request, and gives the frames that follow. */
function started(recorded) {
  const { player, send, relax } = playerOf(recordingOf([...lines.handshake(), ...recorded]));
  send(HELLO);
  const refuse = (request) => player.answeredElsewhere(request).map(({ frame }) => frame);
  return { send, relax, refuse, awaited: () => player.awaited?.message.method };
}

const methods = (frames) => frames.map(({ method, id }) => method ?? `response ${id}`);
const TURN = ['turn/started', 'item/agentMessage/delta', 'turn/completed'];

t.test('a refused thread is not required, nor is its turn, but another thread is', async (t) => {
  const first = [
    ...lines.thread(1, 1, { model: 'a' }),
    ...lines.turn(2, 1, 'one'),
    ...lines.call(3, 'thread/read', { threadId: uuid(1) }),
  ];
  const second = [...lines.thread(4, 2, { model: 'b' }), ...lines.turn(5, 2, 'two')];
  const { send, refuse, awaited } = started([...first, ...second]);
  t.strictSame(refuse(sentIn(first)[0]), []);
  t.equal(awaited(), 'thread/start');
  t.strictSame(methods(send(...sentIn(second)).frames), [
    'response 4',
    'thread/started',
    'response 5',
    ...TURN,
  ]);
  t.equal(awaited(), undefined);
  t.equal(send(sentIn(first)[1]).finding.rule, 'too-early', 'the thread was never opened');
});

t.test('after a refused turn, the client may give up, try again or go on', async (t) => {
  const recorded = [
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'one', { middle: lines.approval(1) }),
    ...lines.turn(3, 1, 'two'),
  ];
  const [open, one, answer, two] = sentIn(recorded);
  const refused = () => {
    const playing = started(recorded);
    playing.send(open);
    t.strictSame([playing.refuse(one), playing.relax(), playing.awaited()], [[], [], undefined]);
    return playing;
  };

  const retrying = refused();
  t.strictSame(methods(retrying.send({ ...one, id: 9 }).frames), [
    'response 9',
    'turn/started',
    'item/fileChange/requestApproval',
  ]);
  t.equal(retrying.awaited(), 'item/fileChange/requestApproval', 'the rest is required again');
  t.equal(retrying.send(answer, two).finding, undefined);

  const { frames, finding } = refused().send(two);
  t.strictSame([methods(frames), finding], [['response 3', ...TURN], undefined]);
  t.equal(frames[2].params.delta, 're: two');
});

t.test('a turn goes on without a refused steer, and does not end by a refused interrupt', async (t) => {
  const [threadId, turnId] = [uuid(1), uuid(1002)];
  const input = {
    method: 'item/started',
    params: { threadId, turnId, item: { id: 'i', type: 'userMessage' } },
  };
  const play = (middle) => {
    const recorded = [...lines.thread(1, 1), ...lines.turn(2, 1, 'one', { middle })];
    const [open, turn, request] = sentIn(recorded);
    const playing = started(recorded);
    playing.send(open, turn);
    return { ...playing, request, frames: methods(playing.refuse(request)) };
  };

  const steered = play([...lines.call(3, 'turn/steer', { threadId }, { turnId }), input]);
  t.strictSame(steered.frames, TURN.slice(1));
  t.strictSame(methods(steered.send(steered.request).frames), ['response 3', 'item/started']);
  t.equal(steered.send(steered.request).finding.rule, 'unexpected');

  const interrupted = play(lines.call(3, 'turn/interrupt', { threadId, turnId }));
  t.strictSame([interrupted.frames, interrupted.awaited()], [[], undefined]);
});

t.test('a refused login changes no later answer, and leaves the threads reachable', async (t) => {
  const read = (id, state) => lines.call(id, 'account/read', {}, { state });
  const login = [...lines.call(2, 'account/login/start', {}), { method: 'account/updated', params: {} }];
  const recorded = [...read(1, 'out'), ...login, ...read(3, 'in'), ...lines.thread(4, 1)];
  const [ask, logIn, , open] = sentIn(recorded);
  const { send, refuse } = started(recorded);
  send(ask);
  t.strictSame(refuse(logIn), []);
  t.match(send(ask).frames, [{ result: { state: 'out' } }]);
  t.strictSame(methods(send(open).frames), ['response 4', 'thread/started']);
});

t.test('a refused read, or a request that was not recorded, excuses nothing else', async (t) => {
  const recorded = [...lines.call(1, 'config/read', {}), ...lines.thread(2, 1)];
  const { refuse, awaited } = started(recorded);
  refuse(sentIn(recorded)[0]);
  refuse({ id: 9, method: 'thread/start', params: { model: 'other' } });
  t.equal(awaited(), 'thread/start');
});

t.test('of threads that are opened alike, the one that is left over counts as the refused one', async (t) => {
  const recorded = [
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'one'),
    ...lines.thread(3, 2),
    ...lines.turn(4, 2, 'two'),
  ];
  const [open] = sentIn(recorded);
  for (const text of ['one', 'two']) {
    const { send, refuse, awaited } = started(recorded);
    refuse(open);
    const { id } = send(open).frames[0].result.thread;
    t.equal(awaited(), 'turn/start');
    t.equal(send(prompt(5, id, text)).frames[2].params.delta, `re: ${text}`);
    t.equal(awaited(), undefined);
  }
});
