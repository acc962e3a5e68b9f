import { quoted, read } from '../calls.ts';
import { mcpFinding } from '../rules.ts';
import { whyUncallable, type Facts, type ClaimResult } from './claim.ts';

/** Claim 3. */
export async function checkRead(facts: Facts): Promise<ClaimResult> {
  const call = facts.probe.read;
  if (!call) return { skipped: 'it needs a [read] table in a --probe file' };

  const uncallable = whyUncallable(facts, call);
  const { problem, text } = uncallable
    ? { problem: uncallable, text: undefined }
    : await read(facts.connected, call);
  if (problem !== undefined) {
    return {
      findings: [mcpFinding('mcp-read-failed', { message: problem, method: call.tool, detail: text })],
    };
  }
  const isReadOnly = facts.tools.get(call.tool)?.annotations?.readOnlyHint === true;
  const caveat = isReadOnly ? [] : [`${call.tool} is not annotated as read-only`];
  return { evidence: [`${call.tool} returned ${quoted(call.expect)}`, ...caveat] };
}
