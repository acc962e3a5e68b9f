import type { Files } from '../../record/home/write-files.ts';
import type { McpTool } from '../../scenario/mcp/fixture.ts';
import { arrayAt, valueAt, type Json } from '../../wire/json.ts';

/** What must be in place for a plan to work. */
export class PlanFixtures {
  /** In the workspace. */
  readonly files: Files = {};
  /** Stub MCP servers, with their tools. */
  readonly servers = new Map<string, Record<string, McpTool>>();
  /** The ids of the model providers that the recording names, as the re-drive calls them. */
  readonly providers = new Set<string>();
  /** Whether a command already takes long enough for its output to be streamed. One is enough to check the stream. */
  hasSlowCommand = false;
  #count = 0;

  /** Returns the file's name, which is ours and so safe in a command. */
  addFile(content: Files[string], extension = 'txt'): string {
    const name = `file-${++this.#count}.${extension}`;
    this.files[name] = content;
    return name;
  }

  /** A tool that gives the recorded result. With `asked`, Codex wants an approval before it calls the tool. */
  addStubTool(server: string, tool: string, result: Json | undefined, asked: boolean): void {
    const content = arrayAt(result, 'content');
    const structuredContent = valueAt(result, 'structuredContent') ?? undefined;
    const stub: McpTool = {
      annotations: { readOnlyHint: !asked },
      run: () => ({ content, structuredContent }),
    };
    this.servers.set(server, { ...this.servers.get(server), [tool]: stub });
  }
}
