import { scenario } from 'codex-tape';
import { call } from './_mcp.ts';

export default scenario(
  'Codex asks an MCP tool for its progress, and keeps the reports from the client',
  async ({ codex, model, observe, serveMcp }) => {
    const { entry } = await serveMcp({
      transport: 'http',
      tools: {
        index: {
          annotations: { readOnlyHint: true },
          run: async ({ progress }) => ((await progress('Halfway')) ? 'sent' : 'not asked for'),
        },
      },
      config: { required: true },
    });
    const thread = await codex.startThread({ config: { mcp_servers: { docs: entry } } });
    model.reply(call('docs', 'index'), { say: 'Done.' });
    await thread.runTurn('Index the docs');

    const { item } = await thread.waitFor<{ item: { result: { content: { text: string }[] } } }>(
      'item/completed',
      { item: { type: 'mcpToolCall' } },
    );
    observe({
      "The server's `notifications/progress`": item.result.content[0]?.text,
      'Frames of `item/mcpToolCall/progress`': thread.seen('item/mcpToolCall/progress').length,
    });
  },
);
