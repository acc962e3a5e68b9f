import t from 'tap';
import { play } from '../support/codex.ts';

/** A scenario in which the client calls one tool, and how that call ended. */
async function call(transport, run) {
  let outcome;
  const mcp = { s: { transport, tools: { tool: { run } }, config: { required: true } } };
  const { failure } = await play({ mcp }, async ({ codex }) => {
    outcome = await (await codex.startThread()).attempt('mcpServer/tool/call', { server: 's', tool: 'tool' });
  });
  return { failure, ...outcome };
}

t.test('an exception in a fixture fails the scenario, although Codex carries on', async (t) => {
  const { failure } = await call('stdio', ({ arguments: given }) => given.missing.length);
  t.match(failure, /an MCP fixture threw in its tool tool: Cannot read properties of undefined/);
});

t.test('so does a result that is none', async (t) => {
  t.match((await call('http', () => ({ content: 'text' }))).failure, /not an MCP result: content/);
});

t.test('an error that the fixture returns reaches the client', async (t) => {
  const { failure, error } = await call('http', () => ({ error: { code: -32001, message: 'Busy.' } }));
  t.equal(failure, undefined);
  t.match(error, { code: -32001, message: /Busy\./ });
});
