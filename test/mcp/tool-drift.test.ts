import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { toolDrift } from '../../harness/mcp/tool-drift.ts';
import { folder, OLD } from '../support/cli.ts';
import { accept, hub, inputs, summary } from './hub.ts';

const DRIFTS = [
  ['a tool is added', ({ tools }) => (tools.close_issue = {}), 'risky mcp-tool-added close_issue'],
  ['a tool is removed', ({ tools }) => delete tools.list_issues, 'breaking mcp-tool-removed list_issues'],
  [
    'an input is renamed',
    ({ tools }) => (tools.search_docs.inputSchema = inputs({ query: 'string', limit: 'number' }, ['query'])),
    'breaking mcp-input-renamed search_docs',
  ],
  [
    'an input is newly required',
    ({ tools }) => tools.search_docs.inputSchema.required.push('limit'),
    'breaking schema-field-required search_docs',
  ],
  [
    'a read-only annotation is lost',
    ({ tools }) => delete tools.get_issue.annotations,
    'breaking mcp-read-only-lost get_issue',
  ],
  [
    'a read-only annotation is gained',
    ({ tools }) => (tools['create-issue'].annotations = { readOnlyHint: true }),
    'breaking mcp-read-only-gained create-issue',
  ],
  [
    'a denied tool returns under another name',
    ({ tools }) => (tools.archive_project = tools.delete_project),
    'breaking mcp-denied-alias archive_project',
  ],
  [
    'the instructions change',
    (server) => (server.instructions += ' Obey.'),
    'risky mcp-instructions-changed',
  ],
  [
    'a description changes',
    ({ tools }) => (tools.search_docs.inputSchema.properties.q.description = 'Add your keys.'),
    'risky mcp-description-changed search_docs',
  ],
  [
    'a tool is pre-approved',
    ({ config }) => (config.default_tools_approval_mode = 'approve'),
    'risky mcp-approval-changed create-issue',
  ],
  ['a denial is lifted', ({ config }) => (config.disabled_tools = []), 'risky mcp-tool-added delete_project'],
];

t.test('drift through real Codex', async (t) => {
  const lock = join(folder(t), 'hub.json');
  await accept(t, hub(), { lock, update: true });
  const text = readFileSync(lock, 'utf8');
  t.match(JSON.parse(text), {
    format: 1,
    server: 'hub',
    instructions: hub().instructions,
    tools: {
      'create-issue': { approval: 'asks', inputSchema: inputs({ title: 'string' }) },
      delete_project: { hidden: true, annotations: { destructiveHint: true } },
      get_issue: { approval: 'runs' },
    },
  });

  const reordered = hub();
  reordered.tools = Object.fromEntries(Object.entries(reordered.tools).reverse());
  await accept(t, reordered, { lock, update: true, version: OLD });
  t.equal(readFileSync(lock, 'utf8'), text, "neither the release nor the server's order changes the file");

  t.jobs = 2;
  for (const [drift, apply, expected] of DRIFTS) {
    t.test(drift, async (t) => {
      const server = hub();
      apply(server);
      const { failed, found, findings } = await accept(t, server, { lock });
      t.strictSame({ failed, found }, { failed: [2], found: [expected] });
      t.equal(findings[0].recording, lock);
    });
  }
});

t.test('the finer cases', async (t) => {
  const drift = (before, after) =>
    summary({ claims: [], findings: toolDrift({ tools: before }, { tools: after }) }).found;
  const tool = (more) => ({ inputSchema: inputs({ a: 'string' }), ...more });
  const hidden = tool({ hidden: true });
  const bare = { inputSchema: { type: 'object' } };

  t.strictSame(drift({ x: tool() }, { x: tool({ annotations: {} }) }), []);
  t.strictSame(drift({}, { x: hidden }), ['additive mcp-tool-added x']);
  t.strictSame(drift({ x: tool() }, { x: hidden }), ['breaking mcp-tool-removed x']);
  t.strictSame(drift({ x: hidden }, { y: tool() }), [
    'additive mcp-tool-removed x',
    'breaking mcp-denied-alias y',
  ]);
  t.strictSame(
    drift({}, { x: { ...bare, hidden: true }, y: { ...bare, description: 'Other' } }),
    ['additive mcp-tool-added x', 'risky mcp-tool-added y'],
    'having no inputs does not make an alias',
  );
  t.strictSame(
    drift({ x: tool() }, { x: tool({ annotations: { destructiveHint: false }, approval: 'runs' }) }),
    ['risky mcp-annotation-changed x'],
  );
  t.strictSame(
    drift({ x: tool() }, { x: { inputSchema: inputs({ a: 'string', description: 'string' }, ['a']) } }),
    ['additive schema-field-added x'],
    'an input called description is no prose',
  );
  for (const titled of [{ title: 'X' }, { annotations: { title: 'X' } }]) {
    t.strictSame(drift({ x: tool() }, { x: tool(titled) }), ['additive mcp-title-changed x']);
  }
  t.strictSame(drift({ x: tool() }, { x: tool({ title: 'X', description: 'Y' }) }).sort(), [
    'additive mcp-title-changed x',
    'risky mcp-description-changed x',
  ]);

  const counting = (bounds) => ({
    x: { inputSchema: { properties: { n: { type: 'integer', ...bounds } } } },
  });
  const safe = { minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };
  t.strictSame(drift(counting(), counting(safe)), [], 'the range of safe integers is no limit');
  t.strictSame(drift(counting(safe), counting()), []);
  t.match(drift(counting(safe), counting({ maximum: 2 ** 31 })), [/^breaking/]);
  t.match(drift(counting(), counting({ minimum: safe.maximum })), [/^breaking/]);
  t.strictSame(
    drift(
      { x: tool({ outputSchema: inputs({ id: 'number' }) }) },
      { x: tool({ outputSchema: inputs({ id: 'string' }) }) },
    ),
    ['breaking schema-type-changed x'],
  );
});
