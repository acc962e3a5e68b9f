import type { Model } from '../backend/model.ts';
import type { Environment } from '../codex/launch.ts';
import type { ModelView } from '../protocol/mcp-model.ts';
import type { Files } from '../record/home/write-files.ts';
import type { HomeSetup } from '../record/stage.ts';
import type { Json, JsonObject } from '../wire/json.ts';
import type { Codex } from './codex.ts';
import type { McpFixture, McpServer } from './mcp/fixture.ts';

/** How one Codex is set up and started. */
export interface Setup extends HomeSetup {
  /** Variables on top of the allow list. `CODEX_HOME: undefined` leaves that one out. */
  env?: Environment;
  /** Default: `['app-server']`. */
  args?: string[];
  /** The `capabilities` that `initialize` declares, such as `{ experimentalApi: true }`. */
  capabilities?: JsonObject;
  /** MCP servers to serve and to put in `config.toml`, by name. */
  mcp?: Record<string, McpFixture>;
}

export interface ScenarioOptions extends Setup {
  /** Files in the workspace. */
  files?: Files;
  /** How often `retry` may start the scenario afresh, the first run included. Default: 1. */
  attempts?: number;
  /** Fixed loopback ports that Codex will open. They are locked for the whole machine meanwhile. */
  ports?: number[];
  /** How long any one wait may take. Default: 20 s. */
  timeoutMs?: number;
}

export interface ScenarioContext {
  /** A Codex in a fresh home, past the handshake. */
  codex: Codex;
  model: Model;
  /** The folder that Codex runs in, which the recording calls `/workspace`. */
  workspace: string;
  /** Writes a heading into the recording. */
  step: (heading: string) => void;
  /** Records something that the wire does not show. `check` compares it like a frame. */
  observe: (facts: Record<string, Json | undefined>) => void;
  /** Records a digest of what the last model request said about MCP, and returns all of it. */
  observeModel: () => ModelView;
  /** Serves an MCP fixture, for the scenario to configure where it likes. */
  serveMcp: (fixture: McpFixture) => Promise<McpServer>;
  /** Starts another Codex, in a fresh home. */
  launch: (setup?: Setup) => Promise<Codex>;
  /** Throws this attempt away and starts afresh. In the last attempt it does nothing. */
  retry: () => void;
}

export interface Scenario {
  claim: string;
  options: ScenarioOptions;
  play: (context: ScenarioContext) => Promise<void>;
}

/**
 * Defines what to do with real Codex. Make it the default export of a file; the file's name names the recording.
 *
 * @example
 * export default scenario('A turn streams its answer', async ({ codex, model }) => {
 *   model.reply({ say: ['Hel', 'lo'] });
 *   const thread = await codex.startThread();
 *   await thread.runTurn('Say hello');
 * });
 */
export function scenario(claim: string, play: Scenario['play']): Scenario;
export function scenario(claim: string, options: ScenarioOptions, play: Scenario['play']): Scenario;
export function scenario(
  claim: string,
  ...rest: [Scenario['play']] | [ScenarioOptions, Scenario['play']]
): Scenario {
  return rest.length === 1
    ? { claim, options: {}, play: rest[0] }
    : { claim, options: rest[0], play: rest[1] };
}
