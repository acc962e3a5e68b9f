import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { checkEdits } from '../../harness/drift/edits.ts';
import { parseFault } from '../../harness/edits/faults/catalog.ts';
import { packagePath } from '../../harness/files.ts';
import { otherThreadsTurn, retriedError } from '../../harness/protocol/staged-frames.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { NEW, OLD } from '../support/cli.ts';
import { ask, connect, layerOf, note } from './support.ts';

const chat = readRecording(packagePath('docs/examples/chat.jsonl'));
const faulty = (fault, options = {}) => layerOf([], { fault, ...options });

const DELTA = note('item/agentMessage/delta', 'A', { turnId: 't' });
const END = note('turn/completed', 'A', { turn: { id: 't', items: [] } });

t.test('refuses a bad name, size or place', async (t) => {
  const cases = {
    crush: /no fault crush/,
    'crash@': /no fault crash@/,
    'crash@turn/started:0': /no fault/,
    'crash=3': /takes no size/,
    'huge-line=0': /number of MiB/,
    'huge-line=251': /up to 250/,
    'no-start@3': /takes no place/,
  };
  for (const [spec, message] of Object.entries(cases))
    t.throws(() => parseFault(spec), { code: 'usage', message });
  t.throws(() => faulty('crash@3'), { code: 'usage', message: /no recording is replayed/ });
  t.throws(() => faulty('crash@2', { recording: chat }), {
    code: 'unavailable',
    message: /:2: .*not a server frame/,
  });
  t.throws(() => faulty('crash@turn/started:2', { recording: chat }), {
    code: 'unavailable',
    message: /has no turn\/started:2/,
  });
});

t.test('a line and a method name the same place', async (t) => {
  const { line } = faulty('crash@item/agentMessage/delta:2', { recording: chat }).fault!;
  for (const layer of [
    faulty(`crash@${line}`, { recording: chat }),
    faulty('crash@item/agentMessage/delta:2'),
  ]) {
    const link = connect(layer);
    t.match(layer.report().unchecked, [{ reason: /never struck/, substantial: true }]);
    await link.server(DELTA, DELTA, END);
    t.strictSame([link.take(), link.exit, layer.hasEndedClient], [[DELTA], { exit: 101 }, true]);
    t.strictSame(layer.report(), { findings: [], unchecked: [] });
  }
});

t.test(
  'a fault strikes each launch of a recording with one process, and once in one with more',
  async (t) => {
    const twice = { ...chat, processes: [...chat.processes, ...chat.processes] };
    for (const [recording, second] of [
      [chat, { exit: 101 }],
      [twice, undefined],
    ] as const) {
      const layer = faulty('crash', { recording });
      const links = [connect(layer), connect(layer)];
      for (const link of links) await link.server(DELTA);
      t.strictSame(
        links.map(({ exit }) => exit),
        [{ exit: 101 }, second],
      );
    }
  },
);

t.test('a fault goes together with edits', async (t) => {
  const layer = layerOf([{ at: 'turn/completed', merge: { edited: true }, hold: 'end' }], {
    fault: 'huge-line=0.5',
  });
  const link = connect(layer);
  await link.server(END);
  t.strictSame(link.writes, []);
  layer.release('end');
  await link.settled();
  const { length } = link.writes.join('');
  t.ok(length > 2 ** 19 && length < 2 ** 19 + 300);
  t.match(link.take(), [{ params: { edited: true } }]);
});

t.test('a crash strikes at a frame that an edit drops', async (t) => {
  const link = connect(layerOf([{ at: 'turn/completed', drop: true }], { fault: 'crash' }));
  await link.server(END);
  t.strictSame(link.exit, { exit: 101 });
});

t.test('the faults that wait for an idle server respect a hold, and strike after it', async (t) => {
  for (const fault of ['early-notification', 'exit-after-last-frame']) {
    const layer = layerOf([{ at: 'turn/start', hold: 'h' }], { fault });
    const link = connect(layer);
    await link.idle();
    await link.client(ask(1, 'turn/start', { threadId: 'A' }));
    await link.server({ id: 1, result: { turn: { id: 't' } } }, END);
    await link.idle(true);
    t.strictSame([link.take(), link.exit], [[], undefined]);
    layer.release('h');
    await link.settled();
    t.strictSame([link.take().length, layer.report().unchecked], [2, []]);
  }
});

t.test('joined-writes and early-notification wait until the server is idle', async (t) => {
  const response = { id: 1, result: { turn: { id: 't' } } };
  const expected = { 'joined-writes': [response, DELTA, END], 'early-notification': [DELTA, END, response] };
  for (const [fault, frames] of Object.entries(expected)) {
    const link = connect(faulty(fault));
    await link.idle();
    await link.client(ask(1, 'turn/start', { threadId: 'A' }));
    await link.server(response);
    await link.server(DELTA, END);
    await link.idle();
    t.equal(link.writes.length, fault === 'joined-writes' ? 1 : 2);
    t.strictSame(link.take(), frames);
  }
});

t.test('exit-after-last-frame waits for all that the client must send, and excuses nothing', async (t) => {
  const layer = faulty('exit-after-last-frame');
  const link = connect(layer);
  await link.idle();
  await link.server(END);
  await link.idle(false);
  t.equal(link.exit, undefined);
  await link.idle(true);
  t.strictSame([link.exit, layer.hasEndedClient], [{ exit: 0 }, false]);
});

t.test('unknown-request waits for its answer, which must be an error', async (t) => {
  const layer = faulty('unknown-request');
  const link = connect(layer);
  await link.server(END);
  const [request, ...rest] = link.take();
  t.strictSame(rest, []);
  await link.client({ id: request!['id'], result: {} });
  t.strictSame([link.take(), link.heard], [[END], []]);
  t.match(layer.report().findings, [{ rule: 'differs', message: /with a result instead of an error/ }]);
});

t.test('after a stall, requests get an error and reach nobody', async (t) => {
  const link = connect(faulty('stall'));
  await link.server(DELTA, END, DELTA);
  await link.client(ask(1, 'turn/interrupt'), { method: 'initialized' });
  t.match(link.take(), [DELTA, { id: 1, error: { message: /stalled/ } }]);
  t.strictSame([link.heard, link.held], [[], [true]]);
  await link.eof();
  t.strictSame(link.exit, { exit: 0 });
});

t.test('the server is not told of an overloaded request, since it is to get the retry', async (t) => {
  const link = connect(faulty('overloaded'));
  await link.client(ask(1, 'turn/start'));
  await link.client(ask(2, 'turn/start'));
  t.match(link.take(), [{ id: 1, error: { code: -32001 } }]);
  t.strictSame([link.heard, link.held], [[`${JSON.stringify(ask(2, 'turn/start'))}\n`], [true, false]]);
});

t.test('unknown-enum changes the enums that grow, and no data of a tool', async (t) => {
  const link = connect(faulty('unknown-enum'));
  const params = (planType, inputModalities) => ({
    a: [{ planType, inputModalities }],
    arguments: { planType: 'x' },
  });
  await link.server({ method: 'n', params: params('plus', ['text']) });
  t.strictSame(link.take(), [
    { method: 'n', params: params('codexTapeUnknown', ['text', 'codexTapeUnknown']) },
  ]);
});

t.test('each fault of shutdown closes one way out, and SIGKILL always works', async (t) => {
  const endOf = async (fault, ...ways) => {
    const link = connect(faulty(fault));
    await link.client(ask(1, 'initialize'));
    for (const way of ways) await (way === 'eof' ? link.eof() : link.signal(way));
    return link.exit;
  };
  t.equal(await endOf('ignores-eof', 'eof'), undefined);
  t.strictSame(await endOf('ignores-eof', 'eof', 'SIGTERM'), { signal: 'SIGTERM' });
  t.equal(await endOf('ignores-sigterm', 'SIGTERM'), undefined);
  t.strictSame(await endOf('ignores-sigterm', 'SIGTERM', 'eof'), { exit: 0 });
  t.strictSame(await endOf('ignores-sigterm', 'SIGTERM', 'SIGKILL'), { signal: 'SIGKILL' });
  t.strictSame(await endOf('stderr-kept-open', 'eof'), { exit: 0, keepsStderrOpen: true });
});

t.test('a fault of the byte stream never strikes on a socket', async (t) => {
  const layer = faulty('banner');
  const link = connect(layer, 'socket');
  await link.server(END);
  t.strictSame(link.take(), [END]);
  t.match(layer.report().unchecked, [{ reason: /over stdio/ }]);
});

for (const version of [OLD, NEW]) {
  t.test(`the frames of will-retry and other-thread fit the schema of ${version}`, async (t) => {
    const edits = [{ at: 'turn/completed', before: [retriedError(END), ...otherThreadsTurn()] }];
    const { findings } = await checkEdits(
      [{ file: 'f', edits, recordings: [] }],
      await resolveRelease(version),
    );
    t.strictSame(findings, []);
  });
}
