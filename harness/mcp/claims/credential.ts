import { isCredentialName } from '../../redact/names.ts';
import type { JsonObject } from '../../wire/json.ts';
import { read } from '../calls.ts';
import { forwardedVariables, type ServerEntry } from '../entry.ts';
import { mcpFinding } from '../rules.ts';
import { joinResults, whyUncallable, type Facts, type ClaimResult } from './claim.ts';

const WRONG_TOKEN = 'codex-tape-wrong-token';

/** The part of claim 6 that is about credentials. Each is tried on a copy of the entry that lacks it. */
export async function checkCredential(facts: Facts): Promise<ClaimResult> {
  const { entry } = facts.tested;
  const { names, bare } = entry.url === undefined ? withoutVariables(entry) : withoutHeaders(entry);
  if (facts.authStatus === 'oAuth') names.push('the OAuth login');
  if (names.length === 0)
    return { evidence: ['its entry names no token, secret header or secret variable to leave out'] };

  const attempts = [attempt(facts, `without ${names.join(' or ')}`, bare)];
  if (entry.bearer_token_env_var !== undefined || facts.authStatus === 'oAuth') {
    const http_headers = { ...bare.http_headers, Authorization: `Bearer ${WRONG_TOKEN}` };
    attempts.push(attempt(facts, 'with a wrong token', { ...bare, http_headers }));
  }
  const result = joinResults(await Promise.all(attempts));
  // A server that takes no token takes a wrong one too.
  return { ...result, findings: result.findings?.slice(0, 1) };
}

async function attempt(facts: Facts, how: string, entry: JsonObject): Promise<ClaimResult> {
  const connected = await facts.tested.start({ ...entry, required: true });
  if (connected.error !== undefined) {
    const status = /HTTP \d{3}/.exec(connected.error);
    return { evidence: [`${how}, it fails to start${status ? ` (${status[0]})` : ''}`] };
  }

  const call = whyUncallable(facts, facts.probe.read) ? undefined : facts.probe.read;
  if (call && (await read(connected, call)).problem !== undefined) {
    return { evidence: [`${how}, it starts but refuses ${call.tool}`] };
  }
  // A local server may need its variable for other tools only, or have another source for it.
  const isLocal = entry.url === undefined;
  if (call) {
    const message = `${how}, ${call.tool} still gives its answer`;
    return {
      findings: [
        mcpFinding('mcp-credential-not-enforced', { message, severity: isLocal ? 'additive' : undefined }),
      ],
    };
  }
  const hint = 'A [read] table in a --probe file would show whether it refuses calls.';
  if (isLocal) return { unchecked: [`${how}, it still starts. ${hint}`] };
  const message = `${how}, the server still lists its tools`;
  return { findings: [mcpFinding('mcp-credential-not-enforced', { message, hint, severity: 'risky' })] };
}

function withoutHeaders(entry: ServerEntry): { names: string[]; bare: ServerEntry } {
  const {
    bearer_token_env_var,
    http_headers_helper,
    http_headers = {},
    env_http_headers = {},
    ...rest
  } = entry;
  const fixed = Object.keys(http_headers).filter(isCredentialName);
  const variable = Object.entries(env_http_headers).filter((pair) => pair.some(isCredentialName));
  const headers = [...fixed, ...variable.map(([header]) => header)];
  return {
    names: [bearer_token_env_var ?? [], http_headers_helper ? 'the header helper' : [], headers].flat(),
    bare: {
      ...rest,
      http_headers: omit(http_headers, headers),
      env_http_headers: omit(env_http_headers, headers),
    },
  };
}

function withoutVariables(entry: ServerEntry): { names: string[]; bare: ServerEntry } {
  const forwarded = forwardedVariables(entry);
  const names = [...new Set([...Object.keys(entry.env ?? {}), ...forwarded])].filter(isCredentialName);
  const env_vars = forwarded.filter((name) => !names.includes(name));
  return { names, bare: { ...entry, env: omit(entry.env ?? {}, names), env_vars } };
}

function omit(table: Record<string, string>, keys: string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
}
