import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { execa } from 'execa';
import { createScratch, type Scratch } from './scratch.ts';

/** Variables for a process. One that is `undefined` is not set. */
export type Environment = Record<string, string | undefined>;

/** All that Codex inherits. Windows cannot start a process without the last three. */
const INHERITED = ['PATH', 'SystemRoot', 'ComSpec', 'PATHEXT'];

/** Nothing listens on the discard port, so a connection fails at once. */
const DEAD_PROXY = 'http://127.0.0.1:9';

/** An environment that starts from nothing and keeps Codex inside the scratch folder. */
export function isolatedEnvironment(binary: string, scratch: Scratch): Environment {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  // Codex warns on the wire when PATH has no bwrap, so offer the one that it ships.
  const resources = resolve(binary, '../../codex-resources');
  const home = scratch.folder('home');
  // Codex takes a home inside its own temporary folder for a mistake, so it gets one beside the home.
  const temporary = scratch.folder('tmp');
  return {
    ...inherited,
    PATH: [existsSync(resources) && resources, inherited.PATH].filter(Boolean).join(delimiter),
    HOME: home,
    USERPROFILE: process.platform === 'win32' ? home : undefined,
    TMPDIR: temporary,
    TEMP: process.platform === 'win32' ? temporary : undefined,
    LANG: 'C.UTF-8',
    GIT_CEILING_DIRECTORIES: scratch.root,
  };
}

/** Sends everything but loopback traffic to a proxy. */
export function proxyEnvironment(url: string, direct: string[] = []): Environment {
  const hosts = ['127.0.0.1', 'localhost', '::1', ...direct].join(',');
  const upper = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: hosts };
  return {
    ...upper,
    ...Object.fromEntries(Object.entries(upper).map(([name, value]) => [name.toLowerCase(), value])),
  };
}

/** Sends the requests that refresh or revoke a login to a server of ours. No config key does that. */
export function tokenEnvironment(origin: string): Environment {
  return {
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${origin}/oauth/token`,
    CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${origin}/oauth/revoke`,
  };
}

export interface IsolatedRun {
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** Runs a command that needs no backend, such as `--version`, in an empty home and with no way out. */
export async function runIsolated(
  binary: string,
  args: string[],
  prepareHome?: (codexHome: string) => void,
): Promise<IsolatedRun> {
  const scratch = createScratch();
  try {
    const codexHome = scratch.folder('codex-home');
    prepareHome?.(codexHome);
    const { exitCode, stdout, stderr, originalMessage } = await execa(binary, args, {
      cwd: scratch.folder('workspace'),
      env: {
        ...isolatedEnvironment(binary, scratch),
        ...proxyEnvironment(DEAD_PROXY),
        CODEX_HOME: codexHome,
      },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      timeout: 60_000,
    });
    return { exitCode, stdout, stderr: stderr || (originalMessage ?? '') };
  } finally {
    scratch.remove();
  }
}
