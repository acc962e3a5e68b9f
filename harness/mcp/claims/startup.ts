import { closest, distance } from 'fastest-levenshtein';
import type { Finding } from '../../findings.ts';
import { MCP_ERRORS, STARTUP_GRACE_MS } from '../../protocol/mcp-settings.ts';
import { count } from '../../report/wording.ts';
import { formatPath } from '../../wire/path.ts';
import { startupTimeoutMs, type ServerUnderTest, type ServerThread } from '../server-under-test.ts';
import { listTools, type Listing } from '../calls.ts';
import type { Probe } from '../probe.ts';
import { mcpFinding } from '../rules.ts';
import type { ClaimResult } from './claim.ts';

export interface Startup extends ClaimResult {
  running?: Listing & { connected: ServerThread };
}

/** A slip in one of these leaves tools less guarded than their owner thinks. */
const GUARD_KEYS = ['enabled_tools', 'disabled_tools', 'default_tools_approval_mode', 'approval_mode'];
const SLIP = 3;

/** Claim 1. The server is required here, so `thread/start` takes as long as the server does. */
export async function checkStartup(tested: ServerUnderTest, probe: Probe): Promise<Startup> {
  const { name, entry } = tested.target;
  const findings = tested.ignoredKeys.map(ignoredKey);
  const failed = (message: string, fields?: Pick<Finding, 'detail' | 'hint'>) => ({
    findings: [mcpFinding('mcp-start-failed', { message, ...fields }), ...findings],
  });
  if (entry.enabled === false) return failed(`${name} has \`enabled = false\`, so Codex never starts it`);

  const begun = performance.now();
  const connected = await tested.start();
  const ms = Math.round(performance.now() - begun);
  if (connected.error !== undefined) {
    const needsLogin =
      entry.bearer_token_env_var === undefined && MCP_ERRORS.notLoggedIn.test(connected.error);
    const hint = needsLogin
      ? 'Codex has no login to it in a file. Add --login to log in for this run.'
      : undefined;
    return failed(`Codex cannot start ${name}`, { detail: connected.error, hint });
  }
  const listing = await listTools(connected);
  if (!listing)
    return failed(`${name} started once, but failed when Codex connected again to list its tools`);

  const budget = probe.startup_budget_ms ?? startupTimeoutMs(entry);
  const evidence = [`ready in ${ms} ms of ${budget} ms, with ${count(listing.tools.size, 'tool')}`];
  if (ms > STARTUP_GRACE_MS && !entry.required) {
    evidence.push(`it is optional, and a first turn waits only ${STARTUP_GRACE_MS} ms for such a server`);
  }
  if (ms > budget) {
    findings.push(
      mcpFinding('mcp-start-slow', { message: `${name} took ${ms} ms to start, of ${budget} ms` }),
    );
  }
  return { evidence, findings, running: { ...listing, connected } };
}

function ignoredKey(key: string): Finding {
  const meant = closest(key, GUARD_KEYS);
  return mcpFinding('mcp-key-ignored', {
    message: `this release ignores the key ${key}`,
    path: formatPath([key]),
    ...(distance(meant, key) <= SLIP ? { hint: `Did you mean ${meant}?` } : { severity: 'additive' }),
  });
}
