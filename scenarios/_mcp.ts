import type { Codex, JsonObject, Step, Thread } from 'codex-tape';

export const ELICITATION = 'mcpServer/elicitation/request';

/** The model's call of a tool. */
export const call = (server: string, tool: string): Step => ({ mcp: { server, tool } });

/** Waits until a server of the thread is `ready` or has `failed`. */
export function startup(thread: Thread, name: string) {
  return thread.waitFor<{ name: string; status: string; error: string | null }>(
    'mcpServer/startupStatus/updated',
    (update) => update.name === name && update.status !== 'starting',
  );
}

/** Calls a tool with no model in between, and gives its text or Codex's refusal. */
export async function callDirectly(thread: Thread, server: string, tool: string): Promise<string> {
  const { result, error } = await thread.attempt<{ content: { text: string }[] }>('mcpServer/tool/call', {
    server,
    tool,
  });
  return error ? error.message : (result.content[0]?.text ?? '');
}

export async function listServers(codex: Codex, threadId?: string) {
  const { data } = await codex.request<{ data: { name: string; authStatus: string; tools: JsonObject }[] }>(
    'mcpServerStatus/list',
    { threadId, detail: 'toolsAndAuthOnly' },
  );
  return new Map(data.map((server) => [server.name, server]));
}

/** The part of an error that says what happened. The rest names Rust types, which differ between releases. */
export function excerpt(message: string | null | undefined, pattern: RegExp): string {
  return pattern.exec(message ?? '')?.[0] ?? message ?? 'no error';
}
