import type { Acceptance } from '../config/config.ts';
import { isAtLeast, SEVERITIES, type Finding, type Place, type Severity } from '../findings.ts';
import { groupBy } from '../wire/group.ts';
import { withSeverity, type Outcome } from './outcome.ts';
import { describePlace, lastKeyOf, locationOf, some } from './wording.ts';

/** What each finding of a severity gets: all its evidence, its first difference, one line, or a share of one. */
export type Room = 'full' | 'brief' | 'line' | 'folded';

export interface Section {
  severity: Severity;
  /** `Breaking (3)`. */
  heading: string;
  room: Room;
  findings: Finding[];
}

/** Findings of one rule, named by what they are about. */
export interface Fold {
  rule: string;
  amount: number;
  names: string[];
}

/** A list that follows the findings. Each item says where, then why. */
export interface Remarks {
  kind: 'unchecked' | 'accepted' | 'stale';
  heading: string;
  items: { subject: string; reason: string }[];
}

const FEW = 8;
const MANY = 40;

/** How many findings of a folded section still get a line each. */
const LISTED = { risky: 22, additive: 8 };

/** The more there is to read, the less room the milder findings get. What decides the verdict is never folded. */
export function sectionsOf({ findings, failOn, isBrief }: Outcome, verbose = false): Section[] {
  let soFar = 0;
  return SEVERITIES.flatMap((severity) => {
    const own = withSeverity(findings, severity);
    if (own.length === 0) return [];
    const hasWorse = soFar > 0;
    soFar += own.length;
    const heading = `${severity.replace(/^./, (first) => first.toUpperCase())} (${own.length})`;
    const section = (room: Room) => ({ severity, heading, room, findings: own });
    if (isBrief && !verbose && severity === 'additive' && own.length <= FEW) return section('line');
    if (verbose || severity === 'breaking' || soFar <= FEW) return section('full');
    if (severity === 'additive' && own.length > FEW && !isAtLeast(severity, failOn)) return section('folded');
    if (severity === 'risky' && own.length > MANY && hasWorse) return section('folded');
    return section(soFar <= MANY ? 'brief' : 'line');
  });
}

/** Of a folded section, the findings that still get a line, and the rest by rule, the largest group first. */
export function foldsOf({ severity, findings }: Section): { listed: Finding[]; folds: Fold[] } {
  const listed =
    severity === 'additive'
      ? sampleOf(
          findings.filter(({ notable }) => notable),
          LISTED.additive,
        )
      : sampleOf(findings, LISTED.risky);
  const rest = findings.filter((finding) => !listed.includes(finding));
  const folds = [...groupBy(rest, ({ rule }) => rule)]
    .map(([rule, group]) => ({ rule, amount: group.length, names: [...new Set(group.map(nameOf))] }))
    .sort((a, b) => b.amount - a.amount);
  return { listed, folds };
}

/** The rules take turns, so that a common one cannot push out a rare one. */
function sampleOf(findings: Finding[], size: number): Finding[] {
  const groups = [...groupBy(findings, ({ rule }) => rule).values()];
  const ranked = groups.flatMap((group) => group.slice(0, size).map((finding, rank) => ({ finding, rank })));
  const chosen = new Set(ranked.toSorted((a, b) => a.rank - b.rank).slice(0, size));
  return ranked.filter((entry) => chosen.has(entry)).map(({ finding }) => finding);
}

/** A hint that several findings share is given once, with the last of them. */
export function lastWithEachHint(findings: Finding[]): Set<Finding> {
  return new Set(
    new Map(findings.filter(({ hint }) => hint).map((finding) => [finding.hint, finding])).values(),
  );
}

/** What was not checked, what was accepted, and the acceptances that can go. */
export function remarksOf({ unchecked, accepted, stale }: Outcome, verbose = false): Remarks[] {
  const skipped = [...groupBy(unchecked, ({ reason }) => reason)].map(([reason, places]) => ({
    subject: describePlaces(places, verbose),
    reason,
  }));
  const excused = [...groupBy(accepted, ({ reason }) => reason)].map(([reason, findings]) => ({
    subject: some(
      findings.map((finding) => `${locationOf(finding)} ${finding.message} [${finding.rule}]`.trim()),
      verbose ? Infinity : 2,
    ),
    reason,
  }));
  const unused = stale.map((acceptance) => ({
    subject: describeAcceptance(acceptance),
    reason: acceptance.reason,
  }));
  const lists: Remarks[] = [
    { kind: 'unchecked', heading: `Not checked (${unchecked.length})`, items: skipped },
    { kind: 'accepted', heading: `Accepted (${accepted.length})`, items: excused },
    {
      kind: 'stale',
      heading: `Stale acceptances, which no longer match a finding (${stale.length})`,
      items: unused,
    },
  ];
  return lists.filter(({ items }) => items.length > 0);
}

/** In a long list, each method is named once, and only the first place in full. */
function describePlaces(places: Place[], verbose: boolean): string {
  const isLong = !verbose && places.length > 3;
  const named = isLong
    ? [...groupBy(places, (place) => place.method ?? describePlace(place)).values()].map(([first]) => first!)
    : places;
  const names = named.map((place, index) => (isLong && index > 0 && place.method) || describePlace(place));
  return [...new Set(names)].filter(Boolean).join(', ');
}

function describeAcceptance(acceptance: Acceptance): string {
  return `${acceptance.rule} ${describePlace(acceptance)}`.trim();
}

/** The type that gained or lost a value, else a field by its own name, else the method, else the whole message. */
function nameOf({ about, path, method, message }: Finding): string {
  const key = lastKeyOf(path ?? '');
  return about ?? (['', 'params', 'result', 'data'].includes(key) ? method || message : key);
}
