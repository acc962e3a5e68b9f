import type { Finding } from '../../findings.ts';
import type { ServerUnderTest, ServerThread } from '../server-under-test.ts';
import type { Listing } from '../calls.ts';
import type { Call, Probe } from '../probe.ts';
import type { Stub, ApprovalResult } from '../stub.ts';

/** What one claim came to. It fails if a finding is more than additive. */
export interface ClaimResult {
  evidence?: string[];
  findings?: Finding[];
  /** Why the claim could not be checked at all. */
  skipped?: string;
  /** The parts of it that could not be checked, each with its reason. */
  unchecked?: string[];
}

/** What is known once the server has started. */
export interface Facts extends Listing {
  tested: ServerUnderTest;
  probe: Probe;
  /** The thread that has the real server. It has no filters: ask `whyUncallable` first. */
  connected: ServerThread;
  stub: Stub;
  approvals: Map<string, ApprovalResult>;
}

/** Why the probe's calls cannot all be made, if so. */
export function whyUncallable({ tools, stub }: Facts, ...calls: (Call | undefined)[]): string | undefined {
  const tool = calls.find((call) => call && !stub.visible.has(call.tool))?.tool;
  if (tool === undefined) return undefined;
  return tools.has(tool) ? `the filters hide the tool ${tool}` : `the server has no tool ${tool}`;
}

export function joinResults(results: ClaimResult[]): ClaimResult {
  return {
    evidence: results.flatMap(({ evidence = [] }) => evidence),
    findings: results.flatMap(({ findings = [] }) => findings),
    unchecked: results.flatMap(({ unchecked = [] }) => unchecked),
  };
}
