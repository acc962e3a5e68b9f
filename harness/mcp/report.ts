import { stripVTControlCharacters } from 'node:util';
import type { Release } from '../codex/release.ts';
import { isAtLeast, type Finding } from '../findings.ts';
import { SERVER_STDERR } from '../protocol/mcp-settings.ts';
import type { RecordResult } from '../record/stage.ts';
import { entriesOf } from '../recording/format.ts';
import type { Claim, ReportWithClaims } from '../report/claims.ts';
import { cut } from '../report/wording.ts';
import { stringAt } from '../wire/json.ts';
import type { ClaimResult } from './claims/claim.ts';
import type { Secrets } from './secrets.ts';
import type { Target } from './target.ts';

const CLAIMS = [
  'It initialises within the start-up budget',
  'Only reviewed tools and schemas are discoverable',
  'A read-only call returns the known answer and its source',
  'A consequential tool follows its configured approval rule',
  'A write is confirmed by reading it back',
  'A missing credential, an unavailable server and a denied tool fail as intended',
];

const NOT_STARTED = 'the server did not start';
const LONGEST_DETAIL = 4000;
const STDERR_LINES = 10;

interface Run {
  target: Target;
  release: Release;
  results: ClaimResult[];
  recorded: RecordResult;
  secrets: Secrets;
}

export function reportOf({ target, release, results, recorded, secrets }: Run): ReportWithClaims {
  const judged = CLAIMS.map((claim, index) => {
    const { findings = [], ...texts } = results[index] ?? { skipped: NOT_STARTED };
    const result = {
      ...secrets.hide(texts),
      findings: findings.map((finding) => withoutSecrets(withServerStderr(finding, recorded), secrets)),
    };
    return { ...result, claim: claimOf(index + 1, claim, result) };
  });
  const egress = recorded.egress.map((finding) => ({
    ...finding,
    hint: "If that is the server's authorisation server, allow it with --allow-host.",
  }));
  return {
    title: `MCP server ${target.name} (${target.files.join(', ')}) through Codex ${release.version}`,
    claims: judged.map(({ claim }) => claim),
    checked: judged.filter(({ claim }) => claim.status === 'pass').map(({ claim }) => labelOf(claim)),
    findings: [...judged.flatMap(({ findings }) => findings), ...egress],
    unchecked: judged.flatMap(({ claim, skipped, unchecked = [] }) =>
      [skipped ?? [], unchecked].flat().map((reason) => ({
        reason: `claim ${claim.number}: ${reason}`,
        substantial: results[claim.number - 1] === undefined,
      })),
    ),
  };
}

/** Cutting comes last: a part of a credential would no longer be recognised. */
function withoutSecrets(finding: Finding, secrets: Secrets): Finding {
  const changes = finding.changes?.map((change) => ({ ...change }));
  const hidden = secrets.hide({ message: finding.message, detail: finding.detail, changes });
  return { ...finding, ...hidden, detail: hidden.detail && cut(hidden.detail, LONGEST_DETAIL) };
}

function claimOf(
  number: number,
  claim: string,
  { evidence = [], findings = [], skipped }: ClaimResult,
): Claim {
  const faults = findings.filter(({ severity }) => isAtLeast(severity, 'risky'));
  if (faults.length > 0) {
    return {
      number,
      claim,
      status: 'fail',
      evidence: [...evidence, ...faults.map(({ message }) => message)],
    };
  }
  if (skipped === undefined) return { number, claim, status: 'pass', evidence };
  return { number, claim, status: 'skipped', evidence: [...evidence, skipped] };
}

function labelOf({ number, claim }: Claim): string {
  return `claim ${number}: ${claim}`;
}

/** Codex's error says only that the connection closed. The reason is in what the server wrote. */
function withServerStderr(finding: Finding, { recording }: RecordResult): Finding {
  if (finding.rule !== 'mcp-start-failed') return finding;
  const lines = entriesOf(recording).flatMap((entry) => {
    const logged = entry.kind === 'note' ? (stringAt(entry.note, 'stderr') ?? '') : '';
    return SERVER_STDERR.line.exec(stripVTControlCharacters(logged))?.[1] ?? [];
  });
  const stderr = [...new Set(lines)].slice(0, STDERR_LINES).map((line) => `stderr: ${line}`);
  return { ...finding, detail: [finding.detail ?? [], stderr].flat().join('\n') || undefined };
}
