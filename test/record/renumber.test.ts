import t from 'tap';
import { renumber } from '../../harness/record/renumber.ts';
import { fromLines } from '../support/goldens.ts';

const THREAD = '01a2d693-c12e-7872-8594-29b3dd5eefa3';
const DATA = '5b1f0c52-7d3e-4a61-9c08-2e6f4a7b9d10';

const renumbered = (...lines) => renumber(fromLines(lines)).processes[0].entries.map(({ frame }) => frame);

t.test('ids, clocks and ports are replaced wherever they stand, and keep their types', async (t) => {
  const thread = { id: THREAD, createdAt: 1798896337 };
  const [, response, , later] = renumbered(
    { _sent: { id: 1, method: 'thread/start' } },
    { id: 1, result: { thread } },
    { _sent: { id: 2, method: 'thread/read' } },
    {
      method: 'x',
      params: { thread, durationMs: 52, message: `${THREAD} at http://127.0.0.1:41234/v1` },
      emittedAtMs: 1798896337242,
    },
  );
  const first = '00000000-0000-7000-8000-000000000001';
  t.same(response.result.thread, { id: first, createdAt: 1767225601 });
  t.same(later, {
    method: 'x',
    params: {
      thread: response.result.thread,
      durationMs: 1,
      message: `${first} at http://127.0.0.1:4601/v1`,
    },
    emittedAtMs: 1767225602000,
  });
});

t.test('what a model or a tool says stays as it is', async (t) => {
  const item = {
    text: `Order ${DATA} is on localhost:3000`,
    result: { structuredContent: { id: DATA, createdAt: 1798896337 } },
  };
  t.same(renumbered({ method: 'item/completed', params: { item } })[0].params.item, item);
});

t.test("a prompt keeps its own values, and follows the thread's id", async (t) => {
  const digest = `sha256:${'7c'.repeat(32)}`;
  const texts = [digest, 'read rollout-2025-03-04T10-11-12.jsonl', `127.0.0.1:49152 ${DATA} localhost:4601`];
  const input = [...texts, `resume ${THREAD}`].map((text) => ({ text }));
  const [, request, response] = renumbered(
    { method: 'thread/started', params: { threadId: THREAD, url: 'http://127.0.0.1:49152' } },
    { _sent: { id: 1, method: 'turn/start', params: { input, messageId: DATA } } },
    { id: 1, result: { version: digest, url: 'http://127.0.0.1:50000' } },
  );
  t.same(
    request.params.input.map(({ text }) => text),
    [...texts, 'resume 00000000-0000-7000-8000-000000000001'],
  );
  t.same(response.result, { version: digest, url: 'http://127.0.0.1:4602' });
});
