import { scenario, UNLISTED_MODEL } from 'codex-tape';
import { call, excerpt, startup } from './_mcp.ts';

const tools = { ping: { annotations: { readOnlyHint: true } } };

export default scenario(
  'MCP servers start with each thread, and only a required one can stop it',
  {
    config: { model: UNLISTED_MODEL },
    mcp: {
      local: { transport: 'stdio', tools },
      remote: { transport: 'http', tools },
      broken: { transport: 'stdio', tools, fail: 'start' },
      off: { transport: 'stdio', tools, config: { enabled: false, required: true } },
    },
  },
  async ({ codex, model, step, observe, observeModel }) => {
    step('An optional server that fails leaves the thread usable');
    const thread = await codex.startThread();
    observe({
      'A stdio server': (await startup(thread, 'local')).status,
      'An HTTP server': (await startup(thread, 'remote')).status,
      'An optional server that exits': (await startup(thread, 'broken')).status,
    });
    model.reply(call('local', 'ping'), call('remote', 'ping'), call('broken', 'ping'), {
      say: 'Two of three.',
    });
    const { status } = await thread.runTurn('Ping every server');
    const { servers, results } = observeModel();
    observe({
      'The turn after that failure': status,
      'Servers that the model is told of': Object.keys(servers).join(', '),
      "The model's call to the failed server": results[2],
      '`enabled = false` with `required = true`': thread
        .seen('mcpServer/startupStatus/updated')
        .some(({ name }) => name === 'off')
        ? 'started'
        : 'not started',
    });

    step('The same failure in a required server');
    const { error } = await codex.attempt('thread/start', {
      config: {
        mcp_servers: { local: { enabled: false }, remote: { enabled: false }, broken: { required: true } },
      },
    });
    observe({ '`thread/start` when a required server exits': excerpt(error?.message, /required MCP[\w ]+/) });
  },
);
