import { arrayAt, stringAt, valueAt, type Json, type JsonObject } from '../wire/json.ts';

/** For a model that it does not know, Codex lists MCP tools in the request. For its own it defers them. */
export const UNLISTED_MODEL = 'unlisted-model';

/** What one model request says about MCP. None of it shows on the wire. */
export interface ModelView {
  /** By namespace, such as `mcp__docs`. */
  servers: Record<string, ServerView>;
  /** The result of each tool call of the current turn, a refused one included. */
  results: string[];
}

export interface ServerView {
  /** The server's instructions, as far as the model got them. */
  instructions?: string;
  /** Each tool's description, by the model's name for the tool. Empty where the tools are deferred. */
  tools: Record<string, string>;
}

export function modelViewOf(request: JsonObject | undefined): ModelView {
  const input = arrayAt(request, 'input');
  const listed = arrayAt(request, 'tools').flatMap((tool) => {
    const name = stringAt(tool, 'name') ?? '';
    return name.startsWith('mcp__') ? [[name, listedServer(name, tool)] as const] : [];
  });
  return {
    servers: Object.fromEntries([...deferredServers(request), ...listed]),
    results: input
      .slice(input.findLastIndex((item) => stringAt(item, 'role') === 'user') + 1)
      .filter((item) => stringAt(item, 'type') === 'function_call_output')
      .map((item) => textOf(valueAt(item, 'output')).replace(/^Wall time: .*\nOutput:\n?/, '')),
  };
}

function listedServer(name: string, namespace: Json): ServerView {
  const description = stringAt(namespace, 'description');
  return {
    instructions: description === `Tools in the ${name} namespace.` ? undefined : description,
    tools: Object.fromEntries(
      arrayAt(namespace, 'tools').map((tool) => [
        stringAt(tool, 'name'),
        stringAt(tool, 'description') ?? '',
      ]),
    ) as ServerView['tools'],
  };
}

/** 0.177.4 announces each deferred server in one line of a developer message. */
function deferredServers(request: JsonObject | undefined): [string, ServerView][] {
  return arrayAt(request, 'input')
    .filter((item) => stringAt(item, 'role') === 'developer')
    .flatMap((item) => [...textOf(valueAt(item, 'content')).matchAll(/^- (mcp__\w+)(?:: (.*))?$/gm)])
    .map(([, name = '', instructions]) => [name, { instructions, tools: {} }]);
}

/** 0.147.0 sends a result as a text, and 0.177.4 as a list of parts. */
export function textOf(content: Json | undefined): string {
  if (typeof content === 'string') return content;
  return arrayAt(content)
    .map((part) => stringAt(part, 'text') ?? '')
    .join('\n');
}
