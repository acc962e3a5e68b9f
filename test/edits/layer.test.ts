import t from 'tap';
import { ask, connect, layerOf, note } from './support.ts';

const BOOM = { code: -32603, message: 'boom' };

t.test('with nothing to do, the server is not wrapped', async (t) => {
  const server = async () => ({ exit: 0 });
  t.equal(layerOf([]).wrap(server), server);
});

t.test('what no edit touches passes as its bytes, one write as one write', async (t) => {
  const link = connect(layerOf([{ at: 'b', merge: { x: 1 } }]));
  await link.client('{ "id":1,  "method":"a"}\r\nnot json\n');
  t.strictSame(link.heard, ['{ "id":1,  "method":"a"}\r\nnot json\n']);
  await link.server('{"id":1, "result":1.0}\r\n{"method":"b","params":{"n":9007199254740993}}\nbanner\n{"me');
  await link.server('thod":"c"}');
  await link.eof();
  t.strictSame(link.writes, [
    '{"id":1, "result":1.0}\r\n{"method":"b","params":{"n":9007199254740993,"x":1}}\nbanner\n',
    '{"method":"c"}',
  ]);
  t.strictSame(link.exit, { exit: 0 });
});

t.test('merge is deep, takes null as a value, and replaces lists', async (t) => {
  const merge = JSON.parse('{"a":{"b":null,"list":[3]},"none":{"x":1},"__proto__":{"x":1}}');
  const link = connect(layerOf([{ at: 'read', merge }]));
  await link.client(ask(1, 'read'));
  await link.server({ id: 1, result: { a: { b: 1, c: 2, list: [1, 2] }, none: null } });
  t.strictSame(link.writes, [
    '{"id":1,"result":{"a":{"b":null,"c":2,"list":[3]},"none":{"x":1},"__proto__":{"x":1}}}\n',
  ]);
});

t.test(
  'where is a part of the content or of the request, and nth counts matches over the tape',
  async (t) => {
    const layer = layerOf([
      { at: 'n', where: { items: [{ type: 'b' }] }, nth: 2, drop: true },
      { at: 'read', where: { name: 'two' }, merge: { edited: true } },
    ]);
    const fitting = { method: 'n', params: { items: [{ type: 'a' }, { type: 'b', more: 1 }] } };
    const other = { method: 'n', params: { items: [{ type: 'a' }] } };
    const [first, second] = [connect(layer), connect(layer)];
    await first.server(other, fitting);
    await second.server(other, fitting, fitting);
    t.strictSame(
      [first.take(), second.take()],
      [
        [other, fitting],
        [other, fitting],
      ],
    );
    await first.client(ask(1, 'read', { name: 'one' }), ask(2, 'read', { name: 'two' }));
    await first.server({ id: 2, result: {} }, { id: 1, result: {} });
    t.strictSame(first.take(), [
      { id: 2, result: { edited: true } },
      { id: 1, result: {} },
    ]);
    t.strictSame(layer.report(), { findings: [], unchecked: [] });
  },
);

t.test('error answers the request, and the server hears of that in order', async (t) => {
  const link = connect(
    layerOf([
      { at: 'read', nth: 2, error: BOOM },
      { at: 'read', nth: 3, merge: { third: true } },
    ]),
  );
  await link.client(ask(1, 'read'));
  await link.server({ id: 1, result: {} });
  await link.client(ask(2, 'other'), ask(3, 'read'), ask(4, 'read'));
  await link.server({ id: 4, result: {} });
  t.strictSame(link.take().slice(1), [
    { error: BOOM, id: 3 },
    { id: 4, result: { third: true } },
  ]);
  t.match(link.heard.slice(1), [/^{"id":2.*\n$/, { answered: 3 }, /^{"id":4/]);
});

t.test(
  'additions get the ids of their frame, and the answer to an added request goes no further',
  async (t) => {
    const before = [
      { id: 0, method: 'ask', params: { threadId: '$threadId' } },
      { stdout: 'text' },
      { stderr: 'log' },
    ];
    const link = connect(layerOf([{ at: 'n', before, after: [note('next', '$threadId')] }]));
    await link.server(note('n', 'A'));
    t.strictSame(link.take(), [ask(0, 'ask', { threadId: 'A' }), 'text', note('n', 'A'), note('next', 'A')]);
    t.equal(link.stderr, 'log\n');
    await link.client({ id: 0, result: 'added' }, { id: 0, result: 'real' });
    t.strictSame(link.heard, ['{"id":0,"result":"real"}\n']);
  },
);

for (const exit of [{ exit: 3 }, { signal: 'SIGKILL' }]) {
  t.test(`${JSON.stringify(exit)} ends the server after the frames before it`, async (t) => {
    const layer = layerOf([{ at: 'b', after: [exit] }]);
    const link = connect(layer);
    t.notOk(layer.hasEndedClient);
    await link.server({ method: 'a' }, { method: 'b' }, { method: 'c' });
    t.strictSame(
      [link.take(), link.exit, layer.hasEndedClient],
      [[{ method: 'a' }, { method: 'b' }], exit, true],
    );
  });
}

/** Two open threads, A and B, of which A is held at its first delta. */
async function held(edits = []) {
  const layer = layerOf([{ at: 'delta', where: { threadId: 'A' }, nth: 1, hold: 'mid' }, ...edits]);
  const link = connect(layer);
  await link.client(ask(1, 'thread/start'), ask(2, 'thread/start'));
  await link.server({ id: 1, result: { thread: { id: 'A' } } }, { id: 2, result: { thread: { id: 'B' } } });
  await link.server(note('delta', 'A'));
  link.take();
  return { layer, link };
}

t.test('a hold keeps what follows from its frame, and nothing else', async (t) => {
  const { layer, link } = await held();
  t.strictSame(await layer.reached('mid'), note('delta', 'A'));
  await link.client(
    ask(3, 'model/list'),
    ask(4, 'thread/fork', { threadId: 'A' }),
    ask(5, 'turn/interrupt', { threadId: 'A' }),
  );
  const kept = [
    note('sub-agent', 'C'),
    note('turn/completed', 'A'),
    { method: 'account/rateLimits/updated', params: {} },
    { id: 4, result: { thread: { id: 'F' } } },
    note('forked', 'F'),
    note('more', 'C'),
  ];
  const free = [
    note('delta', 'B'),
    { id: 3, result: { data: [] } },
    { id: 5, result: {} },
    { method: 'account/updated' },
  ];
  await link.server(...kept, ...free);
  t.strictSame([link.take(), link.held], [free, [true]]);
  layer.release('mid');
  await link.settled();
  t.strictSame(
    [link.take(), link.held],
    [
      [note('delta', 'A'), ...kept],
      [true, false],
    ],
  );
});

t.test('a held read keeps nothing else back, and a held handshake everything', async (t) => {
  for (const [method, passed] of [
    ['account/read', 2],
    ['initialize', 0],
  ] as const) {
    const link = connect(layerOf([{ at: method, hold: 'h' }]));
    await link.client(ask(1, method), ask(2, 'model/list'));
    await link.server(
      { id: 1, result: { a: 1 } },
      { method: 'account/updated' },
      { id: 2, result: { b: 1 } },
    );
    t.equal(link.take().length, passed);
  }
});

t.test('a hold behind another is reached only after that, with its `before` sent', async (t) => {
  const { layer, link } = await held([{ at: 'end', hold: 'end', before: [{ method: 'first' }] }]);
  let isReached = false;
  void layer.reached('end').then(() => (isReached = true));
  await link.server(note('end', 'A'));
  t.notOk(isReached);
  layer.release('mid');
  await link.settled();
  t.strictSame([isReached, link.take()], [true, [note('delta', 'A'), { method: 'first' }]]);
});

t.test('a hold can be released before it is reached, and must exist', async (t) => {
  const layer = layerOf([{ at: 'n', hold: 'h' }]);
  layer.release('h');
  const link = connect(layer);
  await link.server({ method: 'n' });
  t.strictSame([link.take(), await layer.reached('h')], [[{ method: 'n' }], { method: 'n' }]);
  t.throws(() => layer.release('x'), {
    code: 'usage',
    message: 'no edit has the hold "x"',
    hint: /are: h\./,
  });
  await t.rejects(layer.reached('x'), { code: 'usage' });
});

t.test('the end of input or a signal ends a held server, and what is held is lost', async (t) => {
  const [closed, killed] = [(await held()).link, (await held()).link];
  await closed.eof();
  await killed.signal('SIGTERM');
  t.strictSame(
    [closed.exit, closed.take(), killed.exit, killed.take()],
    [{ exit: 0 }, [], { signal: 'SIGTERM' }, []],
  );
});

t.test("the server's own exit waits behind a hold, unless a signal comes", async (t) => {
  const { layer, link } = await held();
  await link.serverEnds({ exit: 1 });
  t.equal(link.exit, undefined);
  layer.release('mid');
  t.strictSame([await link.ended, link.take()], [{ exit: 1 }, [note('delta', 'A')]]);

  const killed = (await held()).link;
  await killed.serverEnds({ exit: 1 });
  await killed.signal('SIGKILL');
  t.strictSame(killed.exit, { signal: 'SIGKILL' });
});

t.test('the events of `codex exec` are edited by type, and the end of its input ends no hold', async (t) => {
  const layer = layerOf([{ at: 'turn.completed', merge: { usage: { input_tokens: 0 } }, hold: 'end' }]);
  const link = connect(layer);
  await link.server({ type: 'turn.completed', usage: { input_tokens: 9 } });
  await link.eof();
  t.equal(link.exit, undefined);
  layer.release('end');
  await link.ended;
  t.strictSame(link.take(), [{ type: 'turn.completed', usage: { input_tokens: 0 } }]);
});

t.test('an edit that never applied is a finding that says why', async (t) => {
  const layer = layerOf([
    { at: 'acount/read', drop: true },
    { at: 'n', where: { a: 2 }, drop: true },
    { at: 'n', nth: 2, drop: true },
    { at: 'n', error: BOOM },
    { at: 'account/read', merge: { a: 1 } },
    { at: 'n', merge: { params: { a: 3 } } },
    { at: 'n', merge: { a: 3 } },
  ]);
  const link = connect(layer);
  await link.client(ask(1, 'account/read'));
  await link.server({ id: 1, error: BOOM }, { method: 'n', params: { a: 1 } });
  const { findings } = layer.report();
  t.equal(findings.length, 6);
  t.match(findings, [
    {
      rule: 'edit-unused',
      recording: 'chat.jsonl',
      message: /^edits\[0\] \(at acount\/read\) never/,
      hint: /is account\/read/,
    },
    { message: /fitted `where`/, hint: /leaves before that frame/ },
    { message: /for match 2, and the last was match 1/ },
    { message: /the server sends this method/ },
    { message: /no result to merge into/ },
    { message: /part of the params already/ },
  ]);
});

t.test('dropping a response counts even if the client gives up before the server has answered', async (t) => {
  const at = 'turn/interrupt';
  const layer = layerOf([
    { at, where: { turnId: 'a' }, drop: true },
    { at, where: { turnId: 'b' }, drop: true },
    { at, nth: 2, drop: true },
    { at, drop: true, before: [{ stderr: 'x' }] },
  ]);
  await connect(layer).client(ask(1, at, { turnId: 'a' }));
  t.strictSame(
    layer.report().findings.map(({ path }) => path),
    ['edits[1]', 'edits[2]', 'edits[3]'],
  );
});
