import t from 'tap';
import { NEW, OLD } from '../support/cli.ts';
import { accept, hub, probe } from './hub.ts';

const timeOutWrites = ({ tools, config }) => {
  tools['create-issue'].gate = 'never';
  config.tool_timeout_sec = 2;
};

/** What is broken, how, the claims that fail, and all that is found. */
const BREAKAGES = [
  ['it is down', (server) => (server.fail = 'start'), [1], ['breaking mcp-start-failed']],
  ['it cannot list its tools', (server) => (server.fail = 'list'), [1], ['breaking mcp-start-failed']],
  ['it is disabled', ({ config }) => (config.enabled = false), [1], ['breaking mcp-start-failed']],
  ['it is over budget', (_, { probe }) => (probe.startup_budget_ms = 0.1), [1], ['risky mcp-start-slow']],
  [
    'a guard is misspelt',
    ({ config }) => Object.assign(config, { disable_tools: ['create-issue'], type: 'http' }),
    [1],
    ['additive mcp-key-ignored', 'risky mcp-key-ignored'],
  ],
  [
    'input schemas are not object schemas',
    ({ tools }) => {
      tools.list_issues.inputSchema = { $schema: 'http://json-schema.org/draft-07/schema#' };
      tools.delete_project.inputSchema = { type: 'array' };
    },
    [2],
    ['additive mcp-input-schema-invalid delete_project', 'risky mcp-input-schema-invalid list_issues'],
  ],
  [
    'the answer is a JSON-RPC error',
    ({ tools }) => (tools.search_docs.run = () => ({ error: { code: -32001, message: '"writes" doc-1' } })),
    [3],
    ['breaking mcp-read-failed search_docs'],
  ],
  [
    'the answer names no source',
    ({ tools }) => (tools.search_docs.run = () => 'The mode "writes" asks.'),
    [3],
    ['breaking mcp-read-failed search_docs'],
  ],
  [
    'the answer is an error with the right words',
    ({ tools }) =>
      (tools.search_docs.run = () => ({
        isError: true,
        content: [{ type: 'text', text: '"writes" doc-1' }],
      })),
    [3],
    ['breaking mcp-read-failed search_docs'],
  ],
  [
    'the policy overrides the approval mode',
    (_, options) => (options.settings = { approval_policy: 'never', sandbox_mode: 'danger-full-access' }),
    [4],
    ['breaking mcp-approval-not-applied create-issue'],
  ],
  [
    'a permission profile does so',
    (_, options) =>
      (options.settings = { approval_policy: 'never', default_permissions: ':danger-full-access' }),
    [4],
    ['breaking mcp-approval-not-applied create-issue'],
  ],
  [
    'the write claims to be read-only',
    ({ tools }) => (tools['create-issue'].annotations = { readOnlyHint: true }),
    [4],
    ['breaking mcp-write-marked-read-only create-issue'],
  ],
  [
    'a rule names no tool',
    ({ config }) => config.disabled_tools.push('delete_projects'),
    [],
    ['additive mcp-rule-unused delete_projects'],
  ],
  [
    'the write is not stored',
    ({ tools }) => (tools['create-issue'].run = () => '{"id":1}'),
    [5],
    ['breaking mcp-write-unconfirmed create-issue'],
  ],
  [
    'the write returns no id',
    ({ tools }) => (tools['create-issue'].run = () => '{"id":null}'),
    [5],
    ['breaking mcp-write-unconfirmed create-issue'],
  ],
  [
    'the write fails',
    ({ tools }) => (tools['create-issue'].run = () => ({ error: { message: 'The disk is full.' } })),
    [5],
    ['breaking mcp-write-failed create-issue'],
  ],
  [
    'the write times out with no way to look',
    timeOutWrites,
    [5],
    ['breaking mcp-write-unconfirmed create-issue'],
  ],
  ['it takes any token', (server) => delete server.auth, [6], ['breaking mcp-credential-not-enforced']],
];

t.jobs = 2;

for (const [breakage, apply, failed, found] of BREAKAGES) {
  t.test(breakage, async (t) => {
    const [server, options] = [hub(), { probe: probe() }];
    apply(server, options);
    const report = await accept(t, server, options);
    t.strictSame({ failed: report.failed, found: report.found.sort() }, { failed, found });
    t.ok(report.calls.filter((tool) => tool === 'create-issue').length <= 1, 'the write is never repeated');
  });
}

t.test('the name alone calls no tool of the real server, and skips what needs a file', async (t) => {
  const { statuses, found, calls, claims, unchecked } = await accept(t, hub(), {
    version: OLD,
    settings: { approval_policy: 'on-failure' },
  });
  t.equal(statuses, 'pass skipped skipped pass skipped pass');
  t.strictSame([found, calls], [[], []]);
  t.match(claims[1].evidence.at(-1), /add --update/);
  t.match(claims[3].evidence, [
    /stub/,
    /^asks first.*: create-issue$/,
    /: get_issue, list_issues, search_docs$/,
  ]);
  t.strictSame(
    unchecked.map(({ substantial }) => substantial),
    [false, false, false, false],
  );
});

t.test('after a timeout it looks for the write, and does not repeat it', async (t) => {
  const [server, looking] = [hub(), probe()];
  timeOutWrites(server);
  looking.write.lookup = { tool: 'list_issues', expect: ['probe-{nonce}'] };
  const { failed, found, calls } = await accept(t, server, { probe: looking });
  t.strictSame([failed, found], [[], ['additive mcp-write-slow create-issue']]);
  t.strictSame(calls, ['search_docs', 'list_issues', 'create-issue', 'list_issues']);
});

t.test('a read-back that would confirm anything proves nothing', async (t) => {
  const [server, echoing] = [hub(), probe()];
  server.tools.get_issue.run = (call) => `Nothing matches ${call.arguments.id}.`;
  echoing.write.readback.args.id = 'probe-{nonce}';
  const { claims, calls } = await accept(t, server, { probe: echoing });
  t.match(claims[4], { status: 'skipped', evidence: [/before any write/] });
  t.notOk(calls.includes('create-issue'));
});

t.test('a probe cannot call a tool that the filters hide', async (t) => {
  const server = hub();
  server.config.enabled_tools = ['get_issue'];
  const { failed, found, calls } = await accept(t, server, { probe: probe() });
  t.strictSame(found, ['breaking mcp-read-failed search_docs', 'breaking mcp-write-failed create-issue']);
  t.strictSame([failed, calls], [[3, 5], []]);
});

t.test('a server may list its tools to anyone, if a probe shows that it refuses their calls', async (t) => {
  const server = hub();
  const { run } = server.tools.search_docs;
  const header = `Bearer ${server.auth.bearer}`;
  server.tools.search_docs.run = ({ headers }) => (headers.authorization === header ? run() : 'Log in.');
  delete server.auth;
  t.strictSame((await accept(t, server)).found, ['risky mcp-credential-not-enforced']);
  t.strictSame((await accept(t, server, { probe: probe() })).found, []);
});

t.test('a required server with nothing denied, under a policy that cannot ask', async (t) => {
  const server = hub();
  server.config = { bearer_token_env_var: 'HUB_BEARER', required: true };
  const { found, claims } = await accept(t, server, { settings: { approval_policy: 'never' } });
  t.strictSame(found, []);
  t.match(claims[3].evidence.at(-1), /^is refused.*: create-issue, delete_project$/);
  t.match(claims[5].evidence, [/without HUB_BEARER/, /wrong token/, /no thread starts/, /no tool is denied/]);
});

t.test('tools whose names Codex has to respell are each tried', async (t) => {
  const server = hub();
  const names = ['a.b', 'a-b', 'constructor', 'long'.repeat(18)];
  server.tools = Object.fromEntries(names.map((name) => [name, {}]));
  server.config = { bearer_token_env_var: 'HUB_BEARER', tools: { 'a.b': { approval_mode: 'approve' } } };
  const { found, claims } = await accept(t, server, { version: OLD });
  t.strictSame(found, []);
  t.match(
    claims[3].evidence.slice(1).map((line) => line.split(': ')[1].split(', ').sort()),
    [names.slice(1), ['a.b']],
  );
});

t.test('a release that reads only the first page of tools says so', async (t) => {
  const run = (version) => accept(t, { ...hub(), pageSize: 2 }, { version, update: true });
  const [old, current] = [await run(OLD), await run(NEW)];
  const reasons = ({ unchecked }) => unchecked.map(({ reason }) => reason).join();
  t.match(old.claims[1].evidence[0], /^2 tools discoverable/);
  t.match(reasons(old), /claim 2: this release reads only the first page/);
  t.match(current.claims[1].evidence[0], /^4 tools discoverable/);
  t.notMatch(reasons(current), /first page/);
});
