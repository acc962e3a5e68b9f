import { createRequire } from 'node:module';
import type { Listener } from '../../backend/listen.ts';
import { messageOf, TapeError } from '../../errors.ts';
import { packagePath } from '../../files.ts';
import type { Stage } from '../../record/stage.ts';
import type { JsonObject } from '../../wire/json.ts';
import { MCP_PATH } from './auth.ts';
import type { McpFixture, McpServer } from './fixture.ts';
import type * as Bundle from './serve.ts';

/**
 * The few parts of the MCP SDK that fixtures use are built into a bundle of their own, which is loaded when the
 * first fixture starts. As a dependency, the SDK would have every user install a web framework.
 */
const serveFixture: typeof Bundle.serveFixture = (host) =>
  (createRequire(import.meta.url)(packagePath('dist/bundles/mcp-fixture.cjs')) as typeof Bundle).serveFixture(
    host,
  );

/** The fixture servers of one run. */
export class Fixtures {
  /** The first exception of a fixture. Codex would take it for an ordinary error of the server. */
  failure: string | undefined;
  readonly #stage: Stage;
  readonly #listeners: Listener[] = [];

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  async start(fixture: McpFixture): Promise<McpServer> {
    const isHttp = fixture.transport === 'http';
    if (fixture.auth && !isHttp) {
      throw new TapeError('bad-input', 'an MCP fixture on stdio cannot have `auth`', {
        hint: "Add transport: 'http'.",
      });
    }
    const calls: string[] = [];
    const pass = async (gate?: string) =>
      gate === undefined ? undefined : this.#stage.model.opened({ gate });
    const onError = (part: string, error: unknown) => {
      this.failure ??= `an MCP fixture threw in ${part}: ${messageOf(error)}`;
    };
    const listener = await serveFixture({ fixture, calls, pass, onError });
    this.#listeners.push(listener);
    const address = isHttp ? { url: listener.origin + MCP_PATH } : this.#relayTo(listener.origin);
    return { entry: { ...address, ...fixture.config }, calls };
  }

  close(): void {
    for (const listener of this.#listeners) listener.close();
  }

  #relayTo(origin: string): JsonObject {
    const relay = packagePath('dist/mcp-stdio.cjs');
    this.#stage.alias(process.execPath, '/stage/bin/node');
    this.#stage.alias(relay, '/stage/bin/mcp-stdio.cjs');
    return { command: process.execPath, args: [relay, origin] };
  }
}
