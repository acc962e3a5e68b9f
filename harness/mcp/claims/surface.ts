import type { Finding } from '../../findings.ts';
import { count, some } from '../../report/wording.ts';
import { stringifyJson } from '../../wire/json.ts';
import { writeLock, type Lock, type LockedTool, type Surface } from '../lock.ts';
import { mcpFinding } from '../rules.ts';
import { readsAllPages } from '../stub.ts';
import { toolDrift } from '../tool-drift.ts';
import { joinResults, type Facts, type ClaimResult } from './claim.ts';

/** What to do about the lock file: write it, or compare with it if there is one. */
export interface Locking {
  file: string;
  update: boolean;
  lock: Lock | undefined;
}

export async function surfaceOf({ tested, connected, tools, stub, approvals }: Facts): Promise<Surface> {
  const [view] = Object.values((await tested.modelView(connected)).servers);
  const locked = [...tools].map(([name, tool]): [string, LockedTool] => [
    name,
    stub.visible.has(name) ? { ...tool, approval: approvals.get(name)?.approval } : { ...tool, hidden: true },
  ]);
  return { instructions: view?.instructions, tools: Object.fromEntries(locked) };
}

const FIRST_PAGE_ONLY =
  "this release reads only the first page of a server's tools, so any on later pages are not offered, checked or locked";

/** Claim 2. */
export async function checkSurface(
  { tested }: Facts,
  surface: Surface,
  locking: Locking,
): Promise<ClaimResult> {
  const names = Object.keys(surface.tools);
  const hidden = names.filter((name) => surface.tools[name]?.hidden);
  const summary =
    `${count(names.length - hidden.length, 'tool')} discoverable` +
    (hidden.length > 0 ? `, ${hidden.length} hidden (${some(hidden, 5)})` : '');
  const listed = {
    evidence: [summary],
    findings: Object.entries(surface.tools).flatMap(invalidInputSchema),
    unchecked: (await readsAllPages(tested)) ? [] : [FIRST_PAGE_ONLY],
  };
  const locked = await checkLock(tested.target.name, surface, locking);
  return { ...joinResults([listed, locked]), skipped: locked.skipped };
}

function invalidInputSchema([name, { inputSchema, hidden }]: [string, LockedTool]): Finding[] {
  if (inputSchema.type === 'object') return [];
  return [
    mcpFinding('mcp-input-schema-invalid', {
      message: `the input schema of ${name} is not an object schema`,
      method: name,
      detail: stringifyJson(inputSchema),
      hint: 'Have the server publish a schema with "type": "object" and the properties that the tool takes.',
      severity: hidden ? 'additive' : undefined,
    }),
  ];
}

async function checkLock(
  server: string,
  surface: Surface,
  { file, update, lock }: Locking,
): Promise<ClaimResult> {
  if (update) {
    await writeLock(file, server, surface);
    return { evidence: [`wrote ${file}: review and commit it`] };
  }
  if (!lock) return { skipped: `there is no ${file}: add --update to write it` };

  const findings = toolDrift(lock.surface, surface).map((finding) => ({
    ...finding,
    recording: file,
    line: finding.method === undefined ? lock.lineOf('instructions') : lock.lineOf('tools', finding.method),
    sides: ['locked', 'now'] as [string, string],
  }));
  const outcome =
    findings.length === 0
      ? `all as in ${file}`
      : `${count(findings.length, 'difference')} from ${file}: after review, --update accepts what changed`;
  return { evidence: [outcome], findings };
}
