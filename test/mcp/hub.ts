import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { resolveRelease } from '../../harness/codex/release.ts';
import { packagePath } from '../../harness/files.ts';
import { acceptServer } from '../../harness/mcp/accept.ts';
import { serveFixture } from '../../harness/scenario/mcp/serve.ts';
import { folder, NEW } from '../support/cli.ts';

export const TOKEN = 'correct-horse';
process.env.HUB_BEARER = TOKEN;

export const inputs = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties: Object.fromEntries(Object.entries(properties).map(([name, type]) => [name, { type }])),
  required,
});

/** An issue tracker that passes every claim. A test breaks one thing in it. */
export function hub() {
  const issues = [];
  const annotations = { readOnlyHint: true };
  return {
    transport: 'http',
    auth: { bearer: TOKEN },
    instructions: 'Search before you file an issue.',
    config: {
      bearer_token_env_var: 'HUB_BEARER',
      default_tools_approval_mode: 'writes',
      disabled_tools: ['delete_project'],
    },
    tools: {
      search_docs: {
        description: 'Searches the manual.',
        inputSchema: inputs({ q: 'string', limit: 'number' }, ['q']),
        annotations: { ...annotations },
        run: () => 'The mode "writes" asks before each write. Source: doc-1',
      },
      'create-issue': {
        inputSchema: inputs({ title: 'string' }),
        run: (call) => JSON.stringify({ id: issues.push(call.arguments.title) }),
      },
      get_issue: {
        inputSchema: inputs({ id: 'number' }),
        annotations: { ...annotations },
        run: ({ arguments: { id } }) => (typeof id === 'number' && issues[id - 1]) || 'No such issue.',
      },
      list_issues: { annotations: { ...annotations }, run: () => issues.join('\n') },
      delete_project: { inputSchema: inputs({ project: 'string' }), annotations: { destructiveHint: true } },
    },
  };
}

export const probe = () => ({
  server: 'hub',
  read: { tool: 'search_docs', args: { q: 'approval' }, expect: ['"writes"', 'doc-1'] },
  write: {
    tool: 'create-issue',
    args: { title: 'probe-{nonce}' },
    readback: { tool: 'get_issue', args: { id: '{result.id}' }, expect: ['probe-{nonce}'] },
  },
});

/** Serves a fixture whose gates never open, and gives its config entry and the calls that reach it. */
export async function serve(t, fixture) {
  const calls = [];
  const pass = (gate) => (gate === undefined ? Promise.resolve() : new Promise(() => {}));
  const listener = await serveFixture({ fixture, calls, pass, onError: (_part, error) => t.error(error) });
  t.teardown(() => listener.close());
  const address =
    fixture.transport === 'http'
      ? { url: `${listener.origin}/mcp` }
      : { command: process.execPath, args: [packagePath('dist/mcp-stdio.cjs'), listener.origin] };
  return { entry: { ...address, ...fixture.config }, calls };
}

/** The acceptance run on a fixture, through real Codex, without the cost of starting the CLI. */
export async function accept(t, fixture, { probe, settings, version = NEW, ...options } = {}) {
  const { entry, calls } = await serve(t, fixture);
  const root = folder(t, {
    'config.toml': stringify({ ...settings, mcp_servers: { hub: entry } }),
    'probe.toml': stringify(probe ?? {}),
  });
  const report = await acceptServer('hub', {
    release: await resolveRelease(version, {}),
    config: join(root, 'config.toml'),
    probe: join(root, 'probe.toml'),
    lock: join(root, 'lock.json'),
    allowHosts: [],
    ...options,
  });
  return { ...report, calls, ...summary(report) };
}

export function summary({ claims, findings }) {
  return {
    statuses: claims.map(({ status }) => status).join(' '),
    failed: claims.filter(({ status }) => status === 'fail').map(({ number }) => number),
    found: findings.map(({ rule, severity, method }) => [severity, rule, method].filter(Boolean).join(' ')),
  };
}
