import { scenario, UNLISTED_MODEL, type JsonObject } from 'codex-tape';
import { call, excerpt, startup } from './_mcp.ts';

const tools = { save: { gate: 'never' } };
const GRACE = 'mcp_optional_startup_grace_ms';

export default scenario(
  'Codex gives up on a slow MCP server or tool, and a turn does not wait for an optional one',
  { config: { model: UNLISTED_MODEL } },
  async ({ codex, model, serveMcp, step, observe, observeModel }) => {
    const threadWith = (entry: JsonObject, config?: JsonObject) =>
      codex.startThread({ config: { mcp_servers: { slow: entry }, ...config } });
    const isOffered = () => ('mcp__slow' in observeModel().servers ? 'offered' : 'left out');

    step('The start-up timeout');
    const silent = await serveMcp({ transport: 'http', gate: 'never' });
    const { error } = await startup(await threadWith({ ...silent.entry, startup_timeout_sec: 0.2 }), 'slow');
    observe({ 'A server past `startup_timeout_sec`': excerpt(error, /timed out/) });

    step('The tool timeout');
    const stuck = await serveMcp({ transport: 'http', tools });
    const writer = await threadWith({
      ...stuck.entry,
      required: true,
      tool_timeout_sec: 0.2,
      default_tools_approval_mode: 'approve',
    });
    model.reply(call('slow', 'save'), { say: 'It timed out.' });
    const { status } = await writer.runTurn('Save');
    observe({
      'A call past `tool_timeout_sec`': excerpt(observeModel().results[0], /timed out awaiting tools\/call/),
      'The turn with that call': status,
    });

    step('The grace period of an optional server');
    const late = await serveMcp({ transport: 'http', tools, gate: 'late' });
    model.replyTo('Hello', { say: 'Hello.' });
    const hasty = await threadWith(late.entry);
    const patient = await threadWith(late.entry, { [GRACE]: 0 });
    const { exit } = await codex.exec(['app-server', '--strict-config', '-c', `${GRACE}=0`]);
    const waiting = exit === 0 ? await patient.startTurn('Hello') : undefined;
    // 0.144.6 has no grace period, and would wait for the gate for as long as the gate waits for the turn.
    const giveIn = setTimeout(() => model.open('late'), 10_000);
    await hasty.runTurn('Hello').finally(() => clearTimeout(giveIn));
    observe({ 'A server that is still starting at the first turn': isOffered() });

    model.open('late');
    await Promise.all([startup(hasty, 'slow'), startup(patient, 'slow'), waiting?.completed()]);
    observe({ [`The same with \`${GRACE} = 0\``]: waiting ? isOffered() : 'unknown key' });
    await hasty.runTurn('Hello again');
    observe({ 'That server at the next turn': isOffered() });
  },
);
