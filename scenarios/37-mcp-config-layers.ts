import { join } from 'node:path';
import { scenario, type Codex, type JsonObject, type McpFixture } from 'codex-tape';
import { callDirectly, excerpt } from './_mcp.ts';

const hub: McpFixture = {
  transport: 'http',
  tools: {
    layer: { run: ({ headers }) => String(headers['x-layer']) },
    kept: { run: ({ headers }) => String(headers['x-kept']) },
    wipe: {},
  },
  config: { required: true, http_headers: { 'x-layer': 'user', 'x-kept': 'user' }, disabled_tools: ['wipe'] },
};

const layer = (name: string) => `mcp_servers.hub.http_headers.x-layer = "${name}"`;

export default scenario(
  "A trusted project's MCP settings merge over the user's, and the closest layer wins",
  {
    mcp: { hub },
    config: { project_root_markers: ['ROOT'] },
    files: {
      ROOT: '',
      '.codex/config.toml': `${layer('project')}\nmcp_servers.hub.disabled_tools = []\n`,
      'app/.codex/config.toml': `${layer('subfolder')}\n`,
    },
  },
  async ({ codex, launch, step, observe, workspace }) => {
    const winner = async (server: Codex, params: JsonObject) =>
      callDirectly(await server.startThread({ sandbox: 'read-only', ...params }), 'hub', 'layer');

    step('A project with no trust entry');
    observe({
      'The layer that wins in an untrusted project': await winner(codex, {}),
      'The same after a `workspace-write` thread there': await winner(codex, { sandbox: 'workspace-write' }),
    });

    step('One name in two layers');
    const thread = await codex.startThread();
    observe({
      'A key of a table that only the user sets': await callDirectly(thread, 'hub', 'kept'),
      'A tool that the user denies, when the project sets `disabled_tools = []`': excerpt(
        await callDirectly(thread, 'hub', 'wipe'),
        /is disabled/,
      ),
      'The layer that wins in a subfolder': await winner(codex, { cwd: join(workspace, 'app') }),
    });

    const flagged = await launch({
      mcp: { hub },
      config: { projects: { [workspace]: { trust_level: 'trusted' } } },
      args: ['app-server', '-c', layer('flag')],
    });
    step('Overrides');
    observe({
      'The layer that wins with `-c`': await winner(flagged, {}),
      "The layer that wins with `-c` and a thread's `config`": await winner(flagged, {
        config: { 'mcp_servers.hub.http_headers.x-layer': 'thread' },
      }),
    });
  },
);
