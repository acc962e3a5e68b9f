import type { Step } from '../backend/script.ts';
import { TapeError } from '../errors.ts';
import { APPROVAL_REQUEST } from '../protocol/mcp-settings.ts';
import type { McpFixture, McpServer, McpTool } from '../scenario/mcp/fixture.ts';
import { stringAt, type JsonObject } from '../wire/json.ts';
import { SUBSTITUTE, type ServerUnderTest, type ServerThread } from './server-under-test.ts';
import { listTools } from './calls.ts';
import { rulesOf, type ServerEntry } from './entry.ts';
import type { Approval, Tool } from './lock.ts';

/** A fixture that serves the real server's tools under the user's rules, and a thread that has it. */
export interface Stub extends ServerThread {
  calls: McpServer['calls'];
  /** The tools that the filters let through. */
  visible: Set<string>;
}

/** What became of the model's calls to one tool. */
export interface ApprovalResult {
  approval: Approval;
  /** Whether a declined call stayed away from the server, and an accepted one reached it. */
  obeysAnswer: boolean;
}

const NAMESPACE = `mcp__${SUBSTITUTE}`;

/** Trying an approval rule runs every tool that does not ask, so it is never tried on the real server. */
export async function startStub(
  tested: ServerUnderTest,
  tools: Map<string, Tool>,
  overrides?: ServerEntry,
): Promise<Stub> {
  // Codex respells names for the model. The description says which tool is which.
  const copies = [...tools].map(([name, { inputSchema, annotations }]): [string, McpTool] => [
    name,
    { description: name, inputSchema, annotations },
  ]);
  return serve(tested, {
    tools: Object.fromEntries(copies),
    config: { ...rulesOf(tested.entry), ...overrides },
  });
}

/** Codex does not say whether a list of tools went on, so the release is tried on a list of two pages. */
export async function readsAllPages(tested: ServerUnderTest): Promise<boolean> {
  return (await serve(tested, { tools: { first: {}, second: {} }, pageSize: 1 })).visible.has('second');
}

async function serve(tested: ServerUnderTest, fixture: McpFixture): Promise<Stub> {
  const { entry, calls } = await tested.context.fixtures.start({ transport: 'http', ...fixture });
  const started = await tested.start(entry, tested.target.policy);
  const listing = started.error === undefined && (await listTools(started));
  if (!listing) throw new TapeError('unavailable', `Codex cannot use the stub server: ${started.error}`);
  return { ...started, calls, visible: new Set(listing.tools.keys()) };
}

/** Has the model call every tool that it is offered: once with each question declined, then accepted. */
export async function tryApprovals(
  tested: ServerUnderTest,
  stub: Stub,
): Promise<Map<string, ApprovalResult>> {
  const offered = Object.entries((await tested.modelView(stub)).servers[NAMESPACE]?.tools ?? {});
  const declined = await callAll(tested, stub, offered, 'decline');
  const asking = offered.filter(([, tool]) => declined.asked.has(tool));
  const accepted = await callAll(tested, stub, asking, 'accept');
  return new Map(
    offered.map(([, tool]): [string, ApprovalResult] => {
      const ran = declined.ran.has(tool);
      return declined.asked.has(tool)
        ? [tool, { approval: 'asks', obeysAnswer: !ran && accepted.ran.has(tool) }]
        : [tool, { approval: ran ? 'runs' : 'refused', obeysAnswer: true }];
    }),
  );
}

async function callAll(
  tested: ServerUnderTest,
  stub: Stub,
  tools: [spelt: string, tool: string][],
  action: string,
) {
  if (tools.length === 0) return { asked: new Set(), ran: new Set() };
  // All in one model response, since each further one would send every schema again.
  const steps = tools.map(([name, tool], index): Step => {
    const call_id = `${action}_${index}`;
    const item = {
      type: 'function_call',
      call_id,
      namespace: NAMESPACE,
      name,
      arguments: JSON.stringify({ tool }),
    };
    return index < tools.length - 1 ? { event: { type: 'response.output_item.done', item } } : { item };
  });
  const prompt = `Call every tool, and ${action}`;
  tested.context.stage.model.replyTo(prompt, ...steps, { say: 'Done.' });
  const turn = await stub.thread.startTurn(prompt);
  const { error } = await turn.completed({ [APPROVAL_REQUEST]: { action } });
  if (error) throw new TapeError('unavailable', `a scripted turn failed: ${error.message}`);
  // The request names neither the item nor, on 0.147.0, the tool. It does repeat the arguments.
  const asked = turn
    .seen<JsonObject>(APPROVAL_REQUEST)
    .map((ask) => stringAt(ask, '_meta', 'tool_params', 'tool'));
  return { asked: new Set(asked), ran: new Set(stub.calls.splice(0)) };
}
