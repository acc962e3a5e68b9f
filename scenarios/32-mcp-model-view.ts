import { scenario, UNLISTED_MODEL } from 'codex-tape';
import { call, callDirectly, excerpt, listServers } from './_mcp.ts';

const INSTRUCTIONS = `${'Search before you answer. '.repeat(24)}\nName your source.`;
const LONG_RESULT = 'word '.repeat(300);
const annotations = { readOnlyHint: true };

export default scenario(
  'Filters, output limits and instructions decide what the model sees of an MCP server',
  {
    mcp: {
      docs: {
        transport: 'http',
        instructions: INSTRUCTIONS,
        tools: { search: { annotations, run: () => LONG_RESULT }, denied: { annotations }, unlisted: {} },
        config: {
          required: true,
          enabled_tools: ['search', 'denied'],
          disabled_tools: ['denied'],
          tools: { search: { output_token_limit: 50 } },
        },
      },
    },
  },
  async ({ codex, model, step, observe, observeModel }) => {
    step('A model that is given the tools in its request');
    const thread = await codex.startThread({ model: UNLISTED_MODEL });
    model.reply(call('docs', 'denied'), call('docs', 'search'), { say: 'Found it.' });
    await thread.runTurn('Search the docs');
    const { servers, results } = observeModel();
    observe({
      'Tools in the status list, with `search` and `denied` allowed and `denied` denied': Object.keys(
        (await listServers(codex, thread.id)).get('docs')?.tools ?? {},
      ).join(', '),
      'Tools that the model is told of': Object.keys(servers.mcp__docs?.tools ?? {}).join(', '),
      "The model's call to a denied tool": results[0],
      "A client's call to a denied tool": excerpt(
        await callDirectly(thread, 'docs', 'denied'),
        /is disabled/,
      ),
      'A long result under `output_token_limit`': results[1]?.includes(LONG_RESULT) ? 'whole' : 'cut',
      [`Characters of ${INSTRUCTIONS.length} in \`instructions\` that an unlisted model gets`]:
        servers.mcp__docs?.instructions?.length ?? 0,
    });

    step("The release's default model, which has to look tools up");
    model.reply({ say: 'Hello.' });
    await (await codex.startThread()).runTurn('Hello');
    observe({
      'Characters that the default model gets up front':
        observeModel().servers.mcp__docs?.instructions?.length ?? 0,
    });
  },
);
