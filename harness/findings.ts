import type { Json } from './wire/json.ts';

/** Worst first. */
export const SEVERITIES = ['breaking', 'risky', 'additive'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Where something was seen. */
export interface Place {
  recording?: string;
  line?: number;
  method?: string;
  /** A JSON path inside the frame, such as `params.turn.status`. */
  path?: string;
}

/** One value that differs. A side is absent where the field is. */
export interface Change {
  path: string;
  before?: Json;
  after?: Json;
}

/** One thing that is wrong or different: a replay mismatch, drift, a leak or a failed claim. */
export interface Finding extends Place {
  /** A stable id, listed in docs/rules.md. */
  rule: string;
  severity: Severity;
  /** One line that makes sense on its own. */
  message: string;
  changes?: Change[];
  /** What to call the two sides, such as `['recorded', 'sent']` or two versions. */
  sides?: [before: string, after: string];
  /** Both frames in full, for a view side by side. */
  frames?: { before?: Json; after?: Json };
  /** Further lines of evidence, such as stderr. */
  detail?: string;
  /** What a folded list calls it, where the last key of its path would say little. */
  about?: string;
  /** It is additive, and still worth a line of its own in a long report. */
  notable?: boolean;
  /** It came in `seen` of the release's `runs`, and in none of the control's. */
  intermittent?: { seen: number; runs: number; controlRuns: number };
  /** What to do next. */
  hint?: string;
  /** The other places that show the same thing. */
  also?: Place[];
}

/** Something that could not be checked. It is always listed, and never counts as passed. */
export interface Unchecked extends Place {
  reason: string;
  /** True for a whole turn or scenario, which gives exit code 2; false for a side request. */
  substantial: boolean;
}

/** What a command found. */
export interface Report {
  /** What was compared with what, such as `recordings/0.147.0 against Codex 0.177.4`. */
  title: string;
  /** The recordings, or claims, that were looked at. */
  checked: string[];
  findings: Finding[];
  unchecked: Unchecked[];
  /** The additive findings are only background, so each gets one line at most. */
  isBrief?: boolean;
}

export interface Rule {
  severity: Severity;
  /** The rule's line in docs/rules.md. */
  summary: string;
}

export type FindingFields = Omit<Finding, 'rule' | 'severity'> & { severity?: Severity };

/** Turns a table of rules into a constructor of findings that accepts only those rules. */
export function findingsOf<Id extends string>(rules: Record<Id, Rule>) {
  return (rule: Id, { severity = rules[rule].severity, ...fields }: FindingFields): Finding => ({
    rule,
    severity,
    ...fields,
  });
}

/** Every place that shows a finding, its own first. */
export function placesOf(finding: Finding): Place[] {
  return [finding, ...(finding.also ?? [])];
}

/** For sorting. */
export function worstFirst(a: { severity: Severity }, b: { severity: Severity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

export function isAtLeast(severity: Severity, threshold: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}
