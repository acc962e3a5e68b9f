import type { JsonObject } from '../../wire/json.ts';

/** An MCP server that lives as long as the scenario. */
export interface McpFixture {
  /** Default: `stdio`. `http` is streamable HTTP on loopback. */
  transport?: 'stdio' | 'http';
  tools?: Record<string, McpTool>;
  /** Lists the tools in pages of this many. Default: all on one. */
  pageSize?: number;
  instructions?: string;
  /** Over HTTP, demands this bearer token, or one from its own authorisation server. */
  auth?: { bearer: string } | 'oauth';
  /** Answers nothing until `model.open(gate)`. */
  gate?: string;
  /** `start`: the process exits, or HTTP answers 500. `list`: `tools/list` is an error. */
  fail?: 'start' | 'list';
  /** Further keys for its `[mcp_servers.NAME]` table, such as `required` or `disabled_tools`. */
  config?: JsonObject;
}

export interface McpTool {
  description?: string;
  /** A JSON Schema, published as it is. Default: an object. */
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  annotations?: {
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
  };
  /** Holds each result until `model.open(gate)`. */
  gate?: string;
  /**
   * Gives a text, a whole MCP result, or `{ error: { message, code? } }` for a JSON-RPC error. Default: `ok`.
   * What it throws fails the scenario.
   */
  run?: (call: McpCall) => string | JsonObject | Promise<string | JsonObject>;
}

/** How Codex reached the fixture. */
export interface McpCaller {
  /** Over stdio, the server process's working folder. */
  cwd?: string;
  /** Over stdio, the server process's environment. */
  env: Record<string, string | undefined>;
}

export interface McpCall extends McpCaller {
  arguments: JsonObject;
  /** Over HTTP, the request's headers, in lower case. */
  headers: Record<string, string | string[] | undefined>;
  /** Sends `elicitation/create` with these params, and gives the answer. */
  elicit: (params: JsonObject) => Promise<JsonObject>;
  /** Sends `notifications/progress` if the call asked for progress, and says whether it did. */
  progress: (message: string) => Promise<boolean>;
}

/** A fixture that is being served. */
export interface McpServer {
  /** Its `[mcp_servers.NAME]` table. */
  entry: JsonObject;
  /** The name of the tool in each call that has reached it. */
  calls: string[];
}
