import { scenario } from 'codex-tape';
import { callDirectly, excerpt, listServers, startup } from './_mcp.ts';

export default scenario(
  'An OAuth login opens an MCP server, and a logout closes it',
  { mcp: { hub: { transport: 'http', auth: 'oauth', tools: { ping: {} } } } },
  async ({ codex, step, observe }) => {
    step('Before the login');
    const before = await startup(await codex.startThread(), 'hub');
    observe({
      'Start-up before a login': `${before.status}: ${excerpt(before.error, /not logged in/)}`,
      '`authStatus` before a login': (await listServers(codex)).get('hub')?.authStatus,
    });

    step('The login, in a process with no thread to reconnect');
    const login = await codex.restart();
    const { authorizationUrl } = await login.request<{ authorizationUrl: string }>('mcpServer/oauth/login', {
      name: 'hub',
      scopes: ['issues'],
    });
    await fetch(authorizationUrl);
    await login.waitFor('mcpServer/oauthLogin/completed', { success: true });
    const thread = await login.startThread();
    observe({
      'The scope that the login asks for': new URL(authorizationUrl).searchParams.get('scope'),
      'Start-up after the login': (await startup(thread, 'hub')).status,
      'A call after the login': await callDirectly(thread, 'hub', 'ping'),
      '`authStatus` after the login': (await listServers(login)).get('hub')?.authStatus,
    });

    step('The logout');
    await login.exec(['mcp', 'logout', 'hub']);
    observe({ '`authStatus` after `codex mcp logout`': (await listServers(login)).get('hub')?.authStatus });
  },
);
