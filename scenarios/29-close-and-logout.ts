import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { scenario } from 'codex-tape';

export default scenario(
  'A thread that nobody listens to is closed, and a logout removes the login',
  { config: { thread_unload_delay_secs: 0 } },
  async ({ codex, model, step, observe }) => {
    const { config } = await codex.request<{ config: object }>('config/read', {});
    await codex.request('app/list', {});

    step('The last subscriber leaves');
    const thread = await codex.startThread();
    model.reply({ say: 'Hello.' });
    await thread.runTurn('Say hello');
    await thread.request('thread/unsubscribe');
    // A release that does not know the setting keeps the thread for longer than a scenario can wait.
    if ('thread_unload_delay_secs' in config) await thread.waitFor('thread/closed');
    await codex.request('thread/loaded/list', {});

    step('Logout');
    await codex.request('account/logout');
    await codex.waitFor('account/updated', { authMode: null });
    await codex.request('account/read', {});
    observe({ hasLogin: existsSync(join(codex.home, 'auth.json')) });
  },
);
