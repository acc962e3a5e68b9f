import { resolve } from 'node:path';
import type { Environment } from '../codex/launch.ts';
import { INHERITED_BY_SERVER, SERVER_STDERR } from '../protocol/mcp-settings.ts';
import { networkEnvironment } from '../record/live/refresh.ts';
import { quote } from '../wire/shell.ts';
import { forwardedVariables, headerVariables, type ServerEntry } from './entry.ts';

/** An entry, and what Codex's environment needs for it. */
export interface Placement {
  entry: ServerEntry;
  env: Environment;
}

/** Variables that steer Codex itself. With the user's values it would leave its isolation. */
const STEERING = /^(CODEX_.*|OPENAI_.*|.*_PROXY|RUST_LOG|USERPROFILE|TEMP)$/i;

/**
 * Codex runs in a temporary home, but the server has to find the folder and variables that it always gets.
 * Credentials travel in Codex's environment where they can, and so stay off the disk.
 */
export function place(entry: ServerEntry, scratch: { folder: string; helperOutput: string }): Placement {
  const forwarded = forwardedVariables(entry);
  const isOurs = (name: string) => INHERITED_BY_SERVER.includes(name) || STEERING.test(name);
  const inherited = valuesOf([...INHERITED_BY_SERVER, ...forwarded.filter(isOurs)]);
  const env = {
    ...valuesOf(Object.keys(networkEnvironment()).filter((name) => /CERT/i.test(name))),
    ...valuesOf([...headerVariables(entry), ...forwarded.filter((name) => !isOurs(name))]),
    ...SERVER_STDERR.env,
  };
  if (entry.url !== undefined) {
    const helper = entry.http_headers_helper;
    const http_headers_helper = helper && asUser(helper, inherited, scratch.helperOutput);
    return { entry: { ...entry, http_headers_helper }, env };
  }
  const local = {
    cwd: resolve(entry.cwd ?? '.'),
    // The last lets the clean-up find a server that outlives Codex.
    env: { ...inherited, ...entry.env, CODEX_TAPE_HOME: scratch.folder },
    env_vars: entry.env_vars?.filter((_, index) => !isOurs(forwarded[index] ?? '')),
  };
  return { entry: { ...entry, ...local }, env };
}

/** Runs a header helper as it would run for the user, and keeps what it prints so that it can be hidden. */
function asUser(helper: string, variables: Record<string, string>, output: string): string {
  if (process.platform === 'win32') return helper;
  const assignments = Object.entries(variables).map(([name, value]) => quote(`${name}=${value}`));
  const run = `env ${assignments.join(' ')} sh -c ${quote(helper)}`;
  return `cd ${quote(process.cwd())} && out=$(${run}) && printf %s "$out" | tee "$(mktemp ${quote(`${output}/XXXXXX`)})"`;
}

function valuesOf(names: string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
  );
}
