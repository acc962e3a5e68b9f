import { mergeSettings } from '../codex/settings.ts';
import { TapeError } from '../errors.ts';
import type { ClientNotificationMethod, ParamsOf } from '../protocol/declared.ts';
import { methodFor } from '../protocol/roles.ts';
import { Connection, DEFAULT_TIMEOUT_MS } from '../record/connection.ts';
import type { CodexProcess } from '../record/process.ts';
import type { Stage } from '../record/stage.ts';
import type { Meta } from '../recording/format.ts';
import type { JsonObject } from '../wire/json.ts';
import type { Setup } from './define.ts';
import type { Fixtures } from './mcp/fixtures.ts';
import { Scope } from './scope.ts';
import { Thread } from './thread.ts';

/** What every process of one scenario shares. */
export interface LaunchContext {
  stage: Stage;
  fixtures: Fixtures;
  meta: Meta;
  timeoutMs?: number;
}

/** What a subcommand printed, and its exit code if it had one. */
export interface CommandResult {
  exit: number | undefined;
  stdout: string;
  stderr: string;
}

/** Starts a Codex, in a fresh home unless one is given, and shakes hands with it. */
export async function launch(context: LaunchContext, setup: Setup, home?: string): Promise<Codex> {
  const codex = new Codex(context, setup, home ?? (await createHome(context, setup)));
  const clientInfo = { name: 'codex-tape', version: '1' };
  await codex.request(methodFor('handshake'), { clientInfo, capabilities: setup.capabilities });
  codex.notify(methodFor('confirms-handshake'));
  return codex;
}

/** One running `codex app-server`. */
export class Codex extends Scope {
  /** Its `CODEX_HOME`. */
  readonly home: string;
  readonly #context: LaunchContext;
  readonly #setup: Setup;

  constructor(context: LaunchContext, setup: Setup, home: string) {
    const process = spawn(context, setup, home, setup.args ?? ['app-server']);
    super({ connection: new Connection(process, context.timeoutMs), nextId: 1, taken: new Set() });
    this.home = home;
    this.#context = context;
    this.#setup = setup;
  }

  notify<Method extends ClientNotificationMethod>(method: Method, params?: ParamsOf<Method>): void {
    this.session.connection.send({ method, params });
  }

  /** Starts a thread in the workspace, and waits until Codex has announced it. */
  async startThread(params?: ParamsOf<'thread/start'>): Promise<Thread> {
    const cwd = this.#context.stage.workspace;
    const { thread } = await this.request<{ thread: { id: string } }>(methodFor('opens-thread'), {
      cwd,
      ...params,
    });
    await this.thread(thread.id).waitFor(methodFor('thread-started'));
    return this.thread(thread.id);
  }

  /** A thread by its id, such as a fork or one from an earlier process. It sends nothing. */
  thread(id: string): Thread {
    return new Thread(this.session, id);
  }

  /** Runs another `codex` command in the same home, and records it too. */
  async exec(args: string[], onStdout?: (text: string) => void): Promise<CommandResult> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.#context;
    const process = spawn(this.#context, this.#setup, this.home, args);
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const text = (channel: keyof typeof output) => Buffer.concat(output[channel]).toString();
    process.on('stderr', (bytes) => output.stderr.push(bytes));
    process.on('stdout', (bytes) => output.stdout.push(bytes) && onStdout?.(text('stdout')));
    process.end();
    const timer = setTimeout(() => process.kill('SIGKILL'), timeoutMs);
    const exit = await process.exited.finally(() => clearTimeout(timer));
    if ('signal' in exit && exit.signal === 'SIGKILL') {
      throw new TapeError('timeout', `waited ${timeoutMs / 1000} s for codex ${args.join(' ')} to end`);
    }
    return { exit: 'exit' in exit ? exit.exit : undefined, stdout: text('stdout'), stderr: text('stderr') };
  }

  /** Closes its input and waits for it to leave. The end of the scenario does this too. */
  async stop(): Promise<void> {
    await this.session.connection.process.stop();
  }

  /** Stops it and starts a new process in the same home. */
  async restart(): Promise<Codex> {
    await this.stop();
    return launch(this.#context, this.#setup, this.home);
  }
}

async function createHome({ stage, fixtures }: LaunchContext, setup: Setup): Promise<string> {
  const layers: JsonObject[] = [];
  for (const [name, fixture] of Object.entries(setup.mcp ?? {})) {
    layers.push({ mcp_servers: { [name]: (await fixtures.start(fixture)).entry } });
  }
  return stage.createHome({ ...setup, config: mergeSettings(...layers, setup.config ?? {}) });
}

function spawn(
  { stage, meta }: LaunchContext,
  { env }: Setup,
  codexHome: string,
  args: string[],
): CodexProcess {
  return stage.spawn({ args, codexHome, env, meta });
}
