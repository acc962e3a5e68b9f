import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestSchema,
  CallToolResultSchema,
  ListToolsRequestSchema,
  type CallToolRequest,
  type ElicitRequestFormParams,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { isObject, type JsonObject } from '../../wire/json.ts';
import type { McpCall, McpCaller, McpFixture, McpTool } from './fixture.ts';

/** What the sessions of one fixture share. */
export interface Host {
  fixture: McpFixture;
  calls: string[];
  /** Settles once that gate is open, and at once for none. */
  pass: (gate: string | undefined) => Promise<void>;
  /** Told of an exception, and of the part of the fixture that threw it. */
  onError: (part: string, error: unknown) => void;
}

/** The fixture for one connection. The SDK's low-level server is the one that publishes literal schemas. */
export function createSession({ fixture, calls, pass, onError }: Host, caller: McpCaller): Server {
  const tools = new Map(Object.entries(fixture.tools ?? {}));
  const server = new Server(
    { name: 'fixture', version: '1' },
    { capabilities: { tools: {} }, instructions: fixture.instructions },
  );

  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    if (fixture.fail === 'list') throw new Error('The fixture cannot list its tools.');
    const start = Number(params?.cursor ?? 0);
    const end = start + (fixture.pageSize ?? tools.size);
    return {
      tools: [...tools].slice(start, end).map(([name, { gate: _gate, run: _run, ...tool }]) => ({
        name,
        inputSchema: { type: 'object' },
        ...tool,
      })),
      nextCursor: end < tools.size ? String(end) : undefined,
    };
  });

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, request) => {
    calls.push(params.name);
    const tool = tools.get(params.name);
    if (!tool) throw new Error(`The fixture has no tool ${params.name}.`);
    const result = await resultOf(tool, callOf(server, params, request, caller)).catch((error: unknown) => {
      // Once Codex has left or cancelled the call, `elicit` and `progress` throw through no fault of the tool.
      if (!request.signal.aborted) onError(`its tool ${params.name}`, error);
      throw error;
    });
    await pass(tool.gate);
    if (!isObject(result.error)) return result;
    const { message, code } = result.error;
    throw Object.assign(new Error(String(message as string)), { code });
  });

  return server;
}

async function resultOf({ run }: McpTool, call: McpCall): Promise<JsonObject> {
  const given = await run?.(call);
  const result = typeof given === 'object' ? given : { content: [{ type: 'text', text: given ?? 'ok' }] };
  // The SDK would send Codex an error in place of a result that is not valid.
  const [issue] = CallToolResultSchema.safeParse(result).error?.issues ?? [];
  if (issue) throw new Error(`this is not an MCP result: ${issue.path.join('.')}: ${issue.message}`);
  return result;
}

function callOf(
  server: Server,
  params: CallToolRequest['params'],
  { requestId, requestInfo, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
  caller: McpCaller,
): McpCall {
  const progressToken = params._meta?.progressToken;
  let reports = 0;
  return {
    ...caller,
    arguments: (params.arguments ?? {}) as JsonObject,
    headers: requestInfo?.headers ?? {},
    elicit: async (question) =>
      (await server.elicitInput(question as unknown as ElicitRequestFormParams, {
        relatedRequestId: requestId,
      })) as JsonObject,
    async progress(message) {
      if (progressToken === undefined) return false;
      await sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++reports, message },
      });
      return true;
    },
  };
}
