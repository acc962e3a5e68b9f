import type { Finding } from '../../findings.ts';
import { needsApproval, type ApprovalMode } from '../../protocol/mcp-settings.ts';
import { some } from '../../report/wording.ts';
import { stringifyJson } from '../../wire/json.ts';
import type { ServerEntry } from '../entry.ts';
import type { Approval } from '../lock.ts';
import { mcpFinding } from '../rules.ts';
import type { ApprovalResult } from '../stub.ts';
import type { Facts, ClaimResult } from './claim.ts';

const HEADINGS: Record<Approval, string> = {
  asks: 'asks first, and runs only if accepted',
  runs: 'runs unasked',
  refused: 'is refused, since the policy forbids asking',
};

/** Claim 4, for every tool that the filters let through. */
export function checkApprovals(facts: Facts): ClaimResult {
  const { tested, stub, approvals } = facts;
  const unused = unusedRules(facts);
  if (approvals.size === 0)
    return { skipped: 'Codex offers the model no tool of this server', findings: unused };

  const groups = Object.entries(HEADINGS).flatMap(([approval, heading]) => {
    const names = [...approvals].filter(([, result]) => result.approval === approval).map(([name]) => name);
    return names.length > 0 ? `${heading}: ${some(names, 8)}` : [];
  });
  const untried = [...stub.visible].filter((name) => !approvals.has(name));
  const mode = tested.entry.default_tools_approval_mode ?? 'auto';
  return {
    evidence: [`tried on a stub, in mode ${mode} under ${policyOf(facts)}`, ...groups],
    findings: [...[...approvals].flatMap(([name, result]) => judge(facts, name, result) ?? []), ...unused],
    unchecked: untried.length > 0 ? [`Codex does not offer the model ${some(untried, 8)}`] : [],
  };
}

function judge(facts: Facts, name: string, { approval, obeysAnswer }: ApprovalResult): Finding | undefined {
  const annotations = facts.tools.get(name)?.annotations;
  const configured = modeOf(facts.tested.entry, name);
  const mode = configured ?? 'auto';
  const wanted = needsApproval(mode, annotations);
  const notApplied = (message: string, hint?: string) =>
    mcpFinding('mcp-approval-not-applied', { message, method: name, hint });

  if (!obeysAnswer) return notApplied(`Codex asks about ${name}, but does not do as it is answered`);
  if (approval !== 'runs') {
    return wanted === false
      ? notApplied(`${name} does not run unasked, although its mode is ${mode}`)
      : undefined;
  }
  // Someone who sets no mode and turns every question off has no rule to break.
  if (wanted && (configured || facts.tested.target.policy.approvalPolicy !== 'never')) {
    return notApplied(
      `${name} runs unasked, although its mode is ${mode}`,
      `Codex applies no mode under ${policyOf(facts)}. Change either, or deny the tool.`,
    );
  }
  if (name !== facts.probe.write?.tool || annotations?.readOnlyHint !== true || mode === 'approve')
    return undefined;
  return mcpFinding('mcp-write-marked-read-only', {
    message: `${name} writes, but is annotated as read-only and so runs unasked`,
    method: name,
    hint: `Correct the annotation, or set tools.${name}.approval_mode = "prompt".`,
  });
}

function modeOf({ tools, default_tools_approval_mode }: ServerEntry, name: string): ApprovalMode | undefined {
  return tools?.[name]?.approval_mode ?? default_tools_approval_mode;
}

function policyOf({ tested }: Facts): string {
  const { approvalPolicy, sandbox } = tested.target.policy;
  return `approval_policy = ${stringifyJson(approvalPolicy)} and sandbox_mode = ${stringifyJson(sandbox)}`;
}

/** Codex says nothing about a rule for a tool that does not exist. */
function unusedRules({ tested: { entry }, tools }: Facts): Finding[] {
  const { enabled_tools = [], disabled_tools = [] } = entry;
  const named = { enabled_tools, disabled_tools, tools: Object.keys(entry.tools ?? {}) };
  return Object.entries(named).flatMap(([path, names]) =>
    names
      .filter((name) => !tools.has(name))
      .map((method) =>
        mcpFinding('mcp-rule-unused', {
          message: `${path} names ${method}, which the server lacks`,
          method,
          path,
        }),
      ),
  );
}
