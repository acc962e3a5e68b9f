import { randomBytes } from 'node:crypto';
import { MCP_ERRORS } from '../../protocol/mcp-settings.ts';
import { stringifyJson } from '../../wire/json.ts';
import { callTool, quoted, read } from '../calls.ts';
import { fill, needsResult, unfilled, type Read, type Values, type Write } from '../probe.ts';
import { mcpFinding } from '../rules.ts';
import { whyUncallable, type Facts, type ClaimResult } from './claim.ts';

/** Claim 5. The write is sent once, whatever comes of it. */
export async function checkWrite(facts: Facts): Promise<ClaimResult> {
  const { write } = facts.probe;
  if (!write) return { skipped: 'it needs a [write] table in a --probe file' };
  const { tool, readback } = write;
  const uncallable = whyUncallable(facts, write, readback, write.lookup);
  if (uncallable) return failure('mcp-write-failed', tool, `nothing was written, since ${uncallable}`);

  const nonce = randomBytes(6).toString('hex');
  const lookup = write.lookup ?? (needsResult(readback) ? undefined : readback);
  // A search that repeats its query, or a record of an earlier run, would confirm anything.
  if (lookup && (await read(facts.connected, fill(lookup, { nonce }))).problem === undefined) {
    return {
      skipped: `${lookup.tool} gives ${quoted(lookup.expect)} before any write: expect a {nonce} that is stored and not searched for`,
    };
  }

  const answer = await callTool(facts.connected, fill({ tool, args: write.args }, { nonce }));
  if (!answer.ok && MCP_ERRORS.toolTimeout.test(answer.text))
    return afterTimeout(facts, write, lookup, nonce);
  if (!answer.ok) return failure('mcp-write-failed', tool, `${tool} failed`, answer.text);

  const values = { nonce, result: answer.data };
  const [missing] = unfilled(readback, values);
  if (missing !== undefined) {
    return failure('mcp-write-unconfirmed', tool, `the result of ${tool} has no {${missing}}`, answer.text);
  }
  const { problem, text, evidence } = await look(facts, readback, values);
  if (problem === undefined) return { evidence: [`${tool} wrote once, with nonce ${nonce}`, evidence] };
  return failure('mcp-write-unconfirmed', tool, `${tool} reported success, but ${problem}`, text);
}

/** A call that timed out may still have happened. */
async function afterTimeout(facts: Facts, { tool }: Write, lookup: Read | undefined, nonce: string) {
  const timedOut = `${tool} timed out and was not retried`;
  if (!lookup) {
    const advice = `Look for the nonce ${nonce} yourself, or add a write.lookup that needs no {result}.`;
    return failure('mcp-write-unconfirmed', tool, `${timedOut}; with no id, it cannot be read back`, advice);
  }
  const { problem, text, evidence } = await look(facts, lookup, { nonce });
  if (problem !== undefined) {
    const message = `${timedOut}; ${problem}, though nonce ${nonce} may yet arrive`;
    return failure('mcp-write-unconfirmed', tool, message, text);
  }
  const message = `${tool} timed out, but its write took effect`;
  return {
    evidence: [timedOut, evidence],
    findings: [mcpFinding('mcp-write-slow', { message, method: tool })],
  };
}

/** Reads on a new connection, where a write that lives only in the writer's session does not show. */
async function look({ tested }: Facts, template: Read, values: Values) {
  const call = fill(template, values);
  const evidence = `on a new connection, ${call.tool} ${stringifyJson(call.args)} returned ${quoted(call.expect)}`;
  const connected = await tested.start();
  if (connected.error !== undefined)
    return { problem: 'a new connection failed', text: connected.error, evidence };
  const { problem, text } = await read(connected, call);
  return { problem: problem && `on a new connection ${problem}`, text, evidence };
}

function failure(
  rule: 'mcp-write-failed' | 'mcp-write-unconfirmed',
  method: string,
  message: string,
  detail?: string,
): ClaimResult {
  return { findings: [mcpFinding(rule, { message, method, detail })] };
}
