import { basename } from 'node:path';
import { scenario, type JsonObject, type McpTool } from 'codex-tape';
import { callDirectly, excerpt, listServers, startup } from './_mcp.ts';

const header = (name: string): McpTool => ({ run: ({ headers }) => String(headers[name] ?? 'absent') });
const variable = (name: string): McpTool => ({ run: ({ env }) => env[name] ?? 'absent' });

export default scenario(
  'An MCP server gets the token, headers and variables that its entry names, and no others',
  {
    files: { 'tools/.keep': '' },
    env: { HUB_BEARER: 'made-up', ORIGIN: 'environment', BOTH: 'environment', UNNAMED: 'environment' },
  },
  async ({ codex, serveMcp, step, observe }) => {
    const threadWith = async (entry: JsonObject) => {
      const thread = await codex.startThread({ config: { mcp_servers: { hub: entry } } });
      return { thread, ...(await startup(thread, 'hub')) };
    };

    step('A bearer token and headers');
    const remote = await serveMcp({
      transport: 'http',
      auth: { bearer: 'made-up' },
      tools: {
        fixed: header('x-fixed'),
        both: header('x-both'),
        unset: header('x-unset'),
        helped: header('x-helped'),
      },
    });
    const { thread, status } = await threadWith({
      ...remote.entry,
      bearer_token_env_var: 'HUB_BEARER',
      http_headers: { 'x-fixed': 'config', 'x-both': 'config' },
      env_http_headers: { 'x-both': 'BOTH', 'x-unset': 'UNSET' },
      http_headers_helper: `echo '{"x-helped":"helper"}'`,
    });
    observe({
      'A server whose bearer variable is set': status,
      'A header from `http_headers`': await callDirectly(thread, 'hub', 'fixed'),
      'A header from both that and `env_http_headers`': await callDirectly(thread, 'hub', 'both'),
      'A header whose variable is unset': await callDirectly(thread, 'hub', 'unset'),
      'A header from `http_headers_helper`': await callDirectly(thread, 'hub', 'helped'),
    });

    step('The bearer variable is unset');
    const unset = await threadWith({ ...remote.entry, bearer_token_env_var: 'UNSET' });
    observe({
      'A server whose bearer variable is unset': `${unset.status}: ${excerpt(unset.error, /is not set/)}`,
      'Its `authStatus`': (await listServers(codex, unset.thread.id)).get('hub')?.authStatus,
    });

    step("A stdio server's variables and folder");
    const local = await serveMcp({
      tools: {
        origin: variable('ORIGIN'),
        both: variable('BOTH'),
        unnamed: variable('UNNAMED'),
        folder: { run: ({ cwd = '' }) => basename(cwd) },
      },
      config: { env: { BOTH: 'config' }, env_vars: ['ORIGIN', 'BOTH'], cwd: 'tools' },
    });
    const started = (await threadWith(local.entry)).thread;
    observe({
      'A variable in `env_vars`': await callDirectly(started, 'hub', 'origin'),
      'A variable in both that and `env`': await callDirectly(started, 'hub', 'both'),
      'A variable in neither': await callDirectly(started, 'hub', 'unnamed'),
      'The working folder under `cwd = "tools"`': await callDirectly(started, 'hub', 'folder'),
    });
  },
);
