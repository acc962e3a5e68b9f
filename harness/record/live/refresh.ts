import { join } from 'node:path';
import { isolatedEnvironment, type Environment } from '../../codex/launch.ts';
import { createScratch } from '../../codex/scratch.ts';
import { writeSettings, type BackendUrls } from '../../codex/settings.ts';
import { REFRESH_LOGIN } from '../../protocol/settings.ts';
import type { JsonObject } from '../../wire/json.ts';
import { Capture } from '../capture.ts';
import { Connection } from '../connection.ts';
import { makeLink } from '../link.ts';
import { CodexProcess } from '../process.ts';

/** The Codex that refreshes a login, and the settings that keep it from doing anything else. */
export interface Refresher {
  binary: string;
  settingsFor: (urls: BackendUrls) => JsonObject;
}

const TIMEOUT_MS = 60_000;
const NETWORK_VARIABLES =
  /^((https?|all)_proxy|SSL_CERT_(FILE|DIR)|CODEX_CA_CERTIFICATE|CODEX_REFRESH_TOKEN_URL_OVERRIDE)$/i;

/** The variables with which Codex reaches the outside as the user's other programs do, and us directly. */
export function networkEnvironment(): Environment {
  const { NO_PROXY, no_proxy } = process.env;
  const direct = [NO_PROXY ?? no_proxy, '127.0.0.1'].filter(Boolean).join(',');
  const variables = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  return { ...Object.fromEntries(variables), NO_PROXY: direct, no_proxy: direct };
}

/**
 * Refreshes the user's real `auth.json`. Codex does that itself, through a link, so that the file is locked and
 * written as the user's own Codex expects. No client can reach this process or choose its arguments.
 */
export async function refreshLogin(
  file: string,
  origin: string,
  { binary, settingsFor }: Refresher,
): Promise<void> {
  const scratch = createScratch();
  try {
    const home = scratch.folder('codex-home');
    makeLink(file, join(home, 'auth.json'));
    writeSettings(home, settingsFor({ model: `${origin}/v1`, account: `${origin}/backend-api` }));
    const codex = new CodexProcess({
      binary,
      args: ['app-server'],
      cwd: scratch.folder('workspace'),
      env: { ...isolatedEnvironment(binary, scratch), ...networkEnvironment(), CODEX_HOME: home },
      capture: new Capture({}),
    });
    const connection = new Connection(codex, TIMEOUT_MS);
    try {
      for (const [id, request] of REFRESH_LOGIN.entries()) await connection.request({ id, ...request });
    } finally {
      await codex.stop();
    }
  } finally {
    scratch.remove();
  }
}
