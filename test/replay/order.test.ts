import fc from 'fast-check';
import t from 'tap';
import { HELLO, lines, playerOf, prompt, recordingOf, sentIn, uuid } from '../support/replay.ts';

function started(recorded, match) {
  const playing = playerOf(recordingOf([...lines.handshake(), ...recorded]), { match });
  playing.send(HELLO);
  return playing;
}

const methods = ({ frames }) => frames.map(({ method }) => method ?? 'response');

t.test('the rest of a turn waits for the answer to its approval', async (t) => {
  const recorded = [...lines.thread(1, 1), ...lines.turn(2, 1, 'hi', { middle: lines.approval(1) })];
  const [open, turn, answer] = sentIn(recorded);
  const { send, relax } = started(recorded);
  send(open);
  t.strictSame(methods(send(turn)), ['response', 'turn/started', 'item/fileChange/requestApproval']);
  t.strictSame(relax(), []);
  t.strictSame(methods(send(answer)), ['item/agentMessage/delta', 'turn/completed']);
  t.strictSame(send(answer), { frames: [], finding: undefined }, 'an answer written twice counts once');
});

t.test('tells too early from differs and unexpected', async (t) => {
  const recorded = [
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'one', { middle: lines.approval(1) }),
    ...lines.turn(3, 1, 'two'),
  ];
  const [open, one, answer, two] = sentIn(recorded);
  const verdict = (...frames) => started(recorded).send(...frames).finding;
  t.match(verdict(one), { rule: 'too-early', line: 7, message: 'thread/start on line 4' });
  t.match(verdict(open, answer), { rule: 'too-early', message: 'turn/start on line 7' });
  t.match(verdict(open, one, two), {
    rule: 'too-early',
    message: 'answer to item/fileChange/requestApproval',
  });
  t.match(verdict(open, two), { rule: 'too-early', changes: [{ before: 'one', after: 'two' }] });
  t.match(verdict(open, one, { id: 0, result: { decision: 'decline' } }), {
    rule: 'differs',
    line: 11,
    path: 'result.decision',
  });
  t.match(verdict(open, one, answer, two, two), { rule: 'unexpected', method: 'turn/start' });
  t.match(verdict({ id: 9, method: 'model/list', params: {} }), { rule: 'unexpected', method: 'model/list' });
  t.equal(verdict(open, one, answer, two), undefined);
});

t.test('requests that were in flight together are paired by their params, in any order', async (t) => {
  const [a, b] = ['a', 'b'].map((name, index) => lines.call(index + 1, 'fs/writeFile', { name }, { name }));
  const { send } = started([a[0], b[0], a[1], b[1]]);
  t.strictSame(send({ ...b[0]._sent, id: 1 }).frames, [{ id: 1, result: { name: 'b' } }]);
  t.strictSame(send({ ...a[0]._sent, id: 2 }).frames, [{ id: 2, result: { name: 'a' } }]);
});

t.test('a read may repeat or be absent, and answers for the state that has been reached', async (t) => {
  const read = (id, state) => lines.call(id, 'account/read', {}, { state });
  const recorded = [
    ...read(1, 'out'),
    ...lines.call(2, 'account/login/start', {}),
    ...read(3, 'pending'),
    ...read(4, 'in'),
  ];
  const [ask, login] = sentIn(recorded);
  const states = (...frames) =>
    started(recorded)
      .send(...frames)
      .frames.flatMap(({ result }) => result.state ?? []);
  t.strictSame(states(ask, ask, login, ask, ask, ask), ['out', 'out', 'pending', 'in', 'in']);
  t.strictSame(states(login, ask), ['pending']);

  const [loose, strict] = [started(recorded), started(recorded, { strict: [{ method: 'account/read' }] })];
  t.equal(loose.send(login).finding ?? loose.player.awaited, undefined);
  t.equal(strict.send(login).finding.rule, 'too-early');
});

t.test('frames behind a read that does not come go out once the client is quiet', async (t) => {
  const recorded = [
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'hi', { middle: lines.call(3, 'model/list', {}) }),
  ];
  const { send, relax, player } = started(recorded);
  t.strictSame(
    methods(send({ method: 'initialized' }, ...sentIn(recorded).slice(0, 2))).at(-1),
    'turn/started',
  );
  t.ok(player.isWithholding);
  t.strictSame(methods({ frames: relax() }), ['item/agentMessage/delta', 'turn/completed']);
});

t.test('a handshake and an only turn are required, however little of them was recorded', async (t) => {
  t.equal(playerOf(recordingOf([{ _sent: HELLO }])).player.awaited.message.method, 'initialize');
  for (const length of [1, 3]) {
    const { send, player } = started([...lines.thread(1, 1), ...lines.turn(2, 1, 'hi').slice(0, length)]);
    send(...sentIn(lines.thread(1, 1)));
    t.equal(player.awaited.message.method, 'turn/start');
  }
});

t.test('a diff shows the change, and not the folder that may differ', async (t) => {
  const recorded = [
    ...lines.thread(1, 1, { cwd: '/workspace' }),
    ...lines.turn(2, 1, 'read /workspace/a.txt'),
  ];
  const open = { id: 1, method: 'thread/start', params: { cwd: '/srv/app' } };
  const changes = (text, match) =>
    started(recorded, match).send(open, prompt(2, uuid(1), text)).finding.changes;
  t.match(changes('read /srv/app/b.txt'), [{ after: 'read /workspace/b.txt' }]);
  t.match(changes('read /srv/app/a.txt', { strict: [{ path: 'params.input' }] }), [
    { after: 'read /srv/app/a.txt' },
  ]);
});

t.test(
  'parallel prompts get their own answers, whichever thread they land on and in whichever order',
  async (t) => {
    const PROMPTS = ['red', 'green', 'blue', 'grey'];
    const recorded = [
      ...PROMPTS.flatMap((text, n) => lines.thread(n + 1, n + 1, { cwd: `/tmp/recorded-${text}` })),
      ...PROMPTS.flatMap((text, n) =>
        lines.turn(n + 10, n + 1, text, { params: { cwd: `/tmp/recorded-${text}` } }),
      ),
    ];
    // Each prompt occurs twice in a schedule: first to open its thread, then to start its turn.
    const schedules = fc.shuffledSubarray([...PROMPTS, ...PROMPTS], { minLength: 8 });
    const property = fc.property(schedules, (schedule) => {
      const { send, relax, player } = started(recorded);
      const threads = new Map();
      for (const [id, text] of schedule.entries()) {
        const params = { cwd: `/tmp/live-${text}` };
        const threadId = threads.get(text);
        const { frames, finding } = send(
          threadId ? prompt(id, threadId, text, params) : { id, method: 'thread/start', params },
        );
        frames.push(...relax());
        if (finding || frames.length !== (threadId ? 4 : 2) || frames[0].id !== id) return false;
        if (threadId && (frames[2].params.delta !== `re: ${text}` || frames[3].params.threadId !== threadId))
          return false;
        if (
          !threadId &&
          (frames[0].result.cwd !== params.cwd || frames[1].params.thread.id !== frames[0].result.thread.id)
        )
          return false;
        if (!threadId) threads.set(text, frames[0].result.thread.id);
      }
      return player.awaited === undefined && new Set(threads.values()).size === PROMPTS.length;
    });
    t.doesNotThrow(() => fc.assert(property, { seed: 1, numRuns: 200 }));
  },
);

t.test('threads that were opened differently are not interchangeable', async (t) => {
  const recorded = [
    ...lines.thread(1, 1, { model: 'a' }),
    ...lines.thread(2, 2, { model: 'b' }),
    ...lines.turn(3, 1, 'red'),
    ...lines.turn(4, 2, 'green'),
  ];
  const { finding } = started(recorded).send(...sentIn(recorded).slice(0, 2), prompt(3, uuid(1), 'green'));
  t.match(finding, { rule: 'differs', changes: [{ before: 'red', after: 'green' }] });
});

t.test('a thread may show in a notification before the response that introduces it', async (t) => {
  const [request, response, notification] = lines.thread(1, 1);
  const { send, first, relax } = playerOf(
    recordingOf([...lines.handshake(), request, notification, response]),
  );
  t.strictSame([...first, ...relax(), ...send(HELLO).frames].length, 1);
  t.strictSame(send(request._sent).frames, [notification, response]);
});

t.test('a sub-agent works when its parent tells it to, and the parent waits for its approval', async (t) => {
  const spawn = {
    method: 'item/completed',
    params: {
      threadId: uuid(1),
      turnId: uuid(1002),
      item: { id: 'call', kind: 'started', agentThreadId: uuid(2) },
    },
  };
  const child = (id, middle) => lines.turn(id, 2, 'job', { middle }).slice(2);
  const recorded = [
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'one', { middle: [spawn, ...child(8, lines.approval(2))] }),
    ...lines.turn(3, 1, 'two', { middle: child(9) }),
  ];
  const [open, one, answer, two] = sentIn(recorded);
  const { send, relax } = started(recorded);
  const ends = ({ frames }) =>
    frames.filter(({ method }) => method === 'turn/completed').map(({ params }) => params.threadId);
  relax();
  t.strictSame(ends(send(open, one)), []);
  t.strictSame(ends(send(answer)), [uuid(2), uuid(1)]);
  t.strictSame(ends(send(two)), [uuid(2), uuid(1)]);
});

t.test('a read after the end of a turn is not given the answer to a poll that was left out', async (t) => {
  const read = (id, status) => lines.call(id, 'thread/read', { threadId: uuid(1) }, { status });
  const recorded = [
    ...lines.thread(1, 1),
    ...lines.turn(2, 1, 'hi', { middle: read(3, 'active') }),
    ...read(4, 'idle'),
  ];
  const [open, turn, poll] = sentIn(recorded);
  const { send, relax } = started(recorded);
  send(open, turn);
  relax();
  t.match(send(poll).frames, [{ result: { status: 'idle' } }]);
});

t.test('a server dies of its recorded signal, unless that is how a recorder stopped it', async (t) => {
  const recorded = [...lines.handshake(), ...lines.thread(1, 1), ...lines.thread(2, 2, { model: 'b' })];
  const [, , first, second] = sentIn(recorded);
  const exits = (_meta, signal) => {
    const { player } = playerOf(recordingOf([{ _meta }, ...recorded, { _note: { signal } }]));
    return [HELLO, second, first].map((frame) => player.receive(frame).outputs.at(-1).exit?.signal);
  };
  for (const meta of [{}, { format: 1, scenario: 'a' }]) {
    t.strictSame(exits(meta, 'SIGKILL'), [undefined, undefined, undefined]);
    t.strictSame(exits(meta, 'SIGSEGV'), [undefined, undefined, 'SIGSEGV']);
  }
  t.strictSame(exits(lines.meta()._meta, 'SIGKILL'), [undefined, undefined, 'SIGKILL']);
});
