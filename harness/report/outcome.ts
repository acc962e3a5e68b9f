import type { Acceptance } from '../config/config.ts';
import { isAtLeast, SEVERITIES, worstFirst, type Finding, type Severity } from '../findings.ts';
import { applyAcceptances, type Sorted } from './accept.ts';
import type { ReportWithClaims } from './claims.ts';
import { count } from './wording.ts';

/** A report that has been judged: what every format prints. Its findings come worst first. */
export interface Outcome extends ReportWithClaims, Sorted {
  failOn: Severity;
  exitCode: 0 | 1 | 2;
}

export interface Policy {
  failOn: Severity;
  accept: Acceptance[];
  /** The rules that the run looked for everywhere. Only their acceptances can be called stale. */
  rulesInPlay: string[];
}

export function judge(report: ReportWithClaims, { failOn, accept, rulesInPlay }: Policy): Outcome {
  const sorted = applyAcceptances(report, accept, rulesInPlay);
  const findings = sorted.findings.toSorted(worstFirst);
  const failed = findings.some(({ severity }) => isAtLeast(severity, failOn));
  const incomplete = report.unchecked.some(({ substantial }) => substantial);
  return { ...report, ...sorted, findings, failOn, exitCode: failed ? 1 : incomplete ? 2 : 0 };
}

export function withSeverity(findings: Finding[], severity: Severity): Finding[] {
  return findings.filter((finding) => finding.severity === severity);
}

const VERDICTS = ['Passed', 'Failed', 'Incomplete'] as const;

/** `Failed: 2 breaking, 40 additive; 7 checked, 1 not checked.` */
export function verdictOf({ exitCode, findings, accepted, checked, unchecked }: Outcome): string {
  const tally = (amounts: [number, string][]) =>
    amounts.flatMap(([amount, word]) => (amount > 0 ? [count(amount, word, word)] : [])).join(', ');
  const found = tally([
    ...SEVERITIES.map((severity): [number, string] => [withSeverity(findings, severity).length, severity]),
    [accepted.length, 'accepted'],
  ]);
  const covered = tally([
    [checked.length, 'checked'],
    [unchecked.length, 'not checked'],
  ]);
  const verdict = exitCode === 0 && checked.length === 0 ? 'Nothing was checked' : VERDICTS[exitCode];
  return `${verdict}: ${found || 'no findings'}${covered && `; ${covered}`}.`;
}
