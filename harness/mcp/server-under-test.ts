import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, TapeError } from '../errors.ts';
import { modelViewOf, UNLISTED_MODEL, type ModelView } from '../protocol/mcp-model.ts';
import { DEFAULT_TIMEOUTS_SEC, MCP_ERRORS, STORED_LOGINS } from '../protocol/mcp-settings.ts';
import { DEFAULT_TIMEOUT_MS } from '../record/connection.ts';
import { launch, type Codex, type LaunchContext } from '../scenario/codex.ts';
import type { Thread } from '../scenario/thread.ts';
import type { JsonObject } from '../wire/json.ts';
import type { ServerEntry } from './entry.ts';
import { place } from './placement.ts';
import type { Target } from './target.ts';

/** What a stub or a changed copy of the server is called. Under this name no stored login applies. */
export const SUBSTITUTE = 'codex_tape';

/** A thread, and the name of the one MCP server that it has. */
export interface ServerThread {
  thread: Thread;
  server: string;
}

/** How an attempt to start a server ended. */
export type Started = (ServerThread & { error?: undefined }) | { error: string };

/** Real Codex in a temporary home whose config holds the server under test, and nothing else of the user's. */
export class ServerUnderTest {
  readonly context: LaunchContext;
  readonly target: Target;
  /** The entry as Codex gets it, filters included. */
  entry: ServerEntry;
  /** The keys of the entry that this release does not know. */
  readonly ignoredKeys: string[] = [];
  #codex: Codex | undefined;

  constructor(context: LaunchContext, target: Target) {
    const { entry } = target;
    // The limit holds for the handshake and for the tool list, and 0.177.4 may spawn a slow server twice.
    const longestMs = Math.max(
      4 * startupTimeoutMs(entry),
      1000 * (entry.tool_timeout_sec ?? DEFAULT_TIMEOUTS_SEC.tool),
    );
    this.context = { ...context, timeoutMs: Math.min(longestMs + DEFAULT_TIMEOUT_MS, 2 ** 31 - 1) };
    this.target = target;
    this.entry = entry;
  }

  get codex(): Codex {
    if (!this.#codex) throw new Error('Codex has not been started.');
    return this.#codex;
  }

  /** Starts Codex. It is strict about the config, since an invalid one would make it drop our settings too. */
  async open(): Promise<void> {
    const { name, files } = this.target;
    mkdirSync(this.#helperOutput);
    const folder = this.context.stage.workspace;
    const { entry, env } = place(this.target.entry, { folder, helperOutput: this.#helperOutput });
    for (this.entry = entry; !this.#codex;) {
      // Without the filters, the lock file can list what they hide. The stub shows what they do.
      const server = { ...this.entry, enabled_tools: undefined, disabled_tools: undefined, required: true };
      try {
        this.#codex = await launch(this.context, {
          args: ['app-server', '--strict-config'],
          config: { model: UNLISTED_MODEL, mcp_servers: { [name]: server } },
          capabilities: { experimentalApi: true },
          env,
        });
      } catch (error) {
        if (codeOf(error) !== 'codex-exited') throw error;
        const key = MCP_ERRORS.unknownKey.exec(messageOf(error))?.[1];
        if (key === undefined || this.ignoredKeys.includes(key))
          throw rejected(name, files, messageOf(error));
        this.ignoredKeys.push(key);
        this.entry = without(this.entry, key);
      }
    }
  }

  /** The files in which credentials may have appeared by now. */
  get credentialFiles(): string[] {
    const printed = readdirSync(this.#helperOutput).map((name) => join(this.#helperOutput, name));
    return this.#codex ? [join(this.#codex.home, STORED_LOGINS), ...printed] : printed;
  }

  /** Starts a thread with a new connection to the server, or else to `substitute`, and waits for a required one. */
  async start(substitute?: JsonObject, params?: JsonObject): Promise<Started> {
    const { name, files } = this.target;
    const { result, error } = await this.codex.attempt<{ thread: { id: string } }>('thread/start', {
      ephemeral: true,
      sandbox: 'read-only',
      // This declines a server's own questions, which nobody is here to answer.
      approvalPolicy: 'never',
      config: substitute && {
        mcp_servers: { [name]: { enabled: false }, [SUBSTITUTE]: { required: true, ...substitute } },
      },
      ...params,
    });
    if (result)
      return { thread: this.codex.thread(result.thread.id), server: substitute ? SUBSTITUTE : name };
    const [, cause] = error.message.split(MCP_ERRORS.requiredFailed);
    if (cause === undefined) throw rejected(name, files, error.message);
    return { error: cause };
  }

  /** Runs a turn in which the model does nothing, to see what it is told. */
  async modelView({ thread }: ServerThread): Promise<ModelView> {
    const { model } = this.context.stage;
    const prompt = `Look at thread ${thread.id}`;
    model.replyTo(prompt, { say: 'Seen.' });
    const { error } = await thread.runTurn(prompt);
    if (error) throw new TapeError('unavailable', `a scripted turn failed: ${error.message}`);
    return modelViewOf(model.requests.findLast(({ input }) => JSON.stringify(input).includes(prompt)));
  }

  get #helperOutput(): string {
    return join(this.context.stage.workspace, 'helper-output');
  }
}

export function startupTimeoutMs({ startup_timeout_sec, startup_timeout_ms }: ServerEntry): number {
  if (startup_timeout_sec === undefined && startup_timeout_ms !== undefined) return startup_timeout_ms;
  return 1000 * (startup_timeout_sec ?? DEFAULT_TIMEOUTS_SEC.startup);
}

function without(entry: ServerEntry, key: string): ServerEntry {
  const tools = Object.entries(entry.tools ?? {}).map(([tool, table]) => [
    tool,
    { ...table, [key]: undefined },
  ]);
  return { ...entry, tools: Object.fromEntries(tools), [key]: undefined };
}

function rejected(name: string, files: string[], message: string): TapeError {
  // Codex quotes our temporary copy of the entry: its values may be secret, and its lines are not the user's.
  const cause = message
    .replace(/^Codex exited.*\n(Error: )?|\S*config\.toml:[\d:]* ?|^[ \d]*\|.*\n?/gm, '')
    .replace(/string "(\\.|[^"])*"/g, 'a string');
  return new TapeError('bad-input', `Codex rejects the settings for ${name}: ${cause.trim()}`, {
    file: files.at(-1),
    hint: `Run this to see the line: codex mcp get ${name}`,
  });
}
