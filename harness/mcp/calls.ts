import {
  arrayAt,
  mapJson,
  parseJson,
  stringAt,
  stringifyJson,
  type Json,
  type JsonObject,
} from '../wire/json.ts';
import type { ServerThread } from './server-under-test.ts';
import type { Tool } from './lock.ts';
import type { Call, Read } from './probe.ts';

/** What came of a call. `text` is the result, or the error if it is not `ok`. */
export interface Answer {
  ok: boolean;
  text: string;
  /** The structured content, else the text as JSON, else the text. */
  data?: Json;
}

export interface Listing {
  tools: Map<string, Tool>;
  authStatus: string;
}

/** Calls a tool with no model in between. Codex asks for no approval then. */
export async function callTool({ thread, server }: ServerThread, { tool, args }: Call): Promise<Answer> {
  const { result, error } = await thread.attempt('mcpServer/tool/call', { server, tool, arguments: args });
  if (error) return { ok: false, text: error.message };
  const text = arrayAt(result, 'content')
    .flatMap(
      (part) => stringAt(part, 'text') ?? stringAt(part, 'resource', 'text') ?? stringAt(part, 'uri') ?? [],
    )
    .join('\n');
  const structured = result.structuredContent ?? undefined;
  return {
    ok: result.isError !== true,
    text: text || (structured === undefined ? '' : stringifyJson(structured)),
    data: structured ?? asJson(text),
  };
}

/** Makes the call, and says what is wrong with its result, if anything. */
export async function read(connected: ServerThread, call: Read): Promise<{ problem?: string; text: string }> {
  const { ok, text, data = null } = await callTool(connected, call);
  if (!ok) return { problem: `${call.tool} failed`, text };
  // A text inside JSON is escaped, so the values are searched as well.
  const texts = [text, stringifyJson(data)];
  mapJson(data, { leaf: (value) => (texts.push(String(value)), value) });
  const missing = call.expect.filter((expected) => !texts.some((found) => found.includes(expected)));
  return {
    problem: missing.length > 0 ? `the result of ${call.tool} lacks ${quoted(missing)}` : undefined,
    text,
  };
}

export function quoted(texts: string[]): string {
  return texts.map((text) => `"${text}"`).join(' and ');
}

/** The tools that Codex finds, or `undefined` if it cannot connect. 0.147.0 connects anew for this. */
export async function listTools({ thread, server }: ServerThread): Promise<Listing | undefined> {
  const { data } = await thread.request<{
    data: { name: string; serverInfo: JsonObject | null; authStatus: string; tools: Record<string, Tool> }[];
  }>('mcpServerStatus/list', { serverName: server, detail: 'toolsAndAuthOnly' });
  const status = data.find(({ name }) => name === server);
  if (!status?.serverInfo) return undefined;
  const tools = Object.entries(status.tools)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { title, description, inputSchema, outputSchema, annotations }]): [string, Tool] => [
      name,
      { title, description, inputSchema, outputSchema, annotations },
    ]);
  return { tools: new Map(tools), authStatus: status.authStatus };
}

function asJson(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
