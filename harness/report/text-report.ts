import type { Finding } from '../findings.ts';
import { groupBy } from '../wire/group.ts';
import { CLAIM_COLORS, type Claim } from './claims.ts';
import {
  foldsOf,
  lastWithEachHint,
  remarksOf,
  sectionsOf,
  type Remarks,
  type Room,
  type Section,
} from './digest.ts';
import { verdictOf, type Outcome } from './outcome.ts';
import { PLAIN, printable, printableLines, type Colors } from './terminal.ts';
import { formatFinding, headline, type TextStyle } from './text.ts';
import { cut, firstChangeOf, namesWithin } from './wording.ts';

const SEVERITY_COLORS = { breaking: 'red', risky: 'yellow', additive: 'green' } as const;
const VERDICT_COLORS = ['green', 'red', 'yellow'] as const;
const WIDTH = 100;

export function formatText(outcome: Outcome, style: TextStyle): string {
  const { colors = PLAIN, verbose } = style;
  const sections = sectionsOf(outcome, verbose);
  const shortened = sections.some(({ room }) => room !== 'full');
  const blocks = [
    [colors.bold(printable(outcome.title))],
    ...(outcome.claims ? [outcome.claims.flatMap((claim) => claimLines(claim, colors))] : []),
    ...sections.map((section) => [
      colors.bold(colors[SEVERITY_COLORS[section.severity]](section.heading)),
      ...sectionLines(section, style),
    ]),
    ...remarksOf(outcome, verbose).map((remarks) => remarkLines(remarks, colors)),
    [
      ...(shortened ? [colors.dim('Add --verbose to see every finding in full.')] : []),
      colors.bold(colors[VERDICT_COLORS[outcome.exitCode]](verdictOf(outcome))),
    ],
  ];
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function claimLines({ number, claim, status, evidence }: Claim, colors: Colors): string[] {
  return [
    `${colors[CLAIM_COLORS[status]](status.padEnd(7))} ${number} ${printable(claim)}`,
    ...evidence.map((line) => colors.dim(`          | ${printable(line)}`)),
  ];
}

function sectionLines(section: Section, style: TextStyle): string[] {
  const { room, findings } = section;
  switch (room) {
    case 'full': {
      const hinted = lastWithEachHint(findings);
      return findings.map((finding) =>
        formatFinding(hinted.has(finding) ? finding : { ...finding, hint: undefined }, style),
      );
    }
    case 'brief':
    case 'line':
      return briefLines(findings, room, style.colors ?? PLAIN);
    case 'folded':
      return foldedLines(section, style.colors ?? PLAIN);
  }
}

/** A recording's name is given once, above the line numbers of its findings. */
function briefLines(findings: Finding[], room: Room, colors: Colors): string[] {
  const sorted = findings.toSorted(
    (a, b) => (a.recording ?? '').localeCompare(b.recording ?? '', 'en') || (a.line ?? 0) - (b.line ?? 0),
  );
  const lines = [...groupBy(sorted, ({ recording }) => recording ?? '')].flatMap(([recording, group]) => [
    ...(recording ? [colors.cyan(printable(recording))] : []),
    ...group.flatMap((finding) => {
      const gutter = recording && `${String(finding.line ?? '').padStart(5)}  `;
      const message = room === 'line' ? cut(finding.message, WIDTH) : finding.message;
      const changeLines = room === 'line' ? [] : firstChangeOf(finding);
      return [
        colors.cyan(gutter) + headline({ ...finding, message, recording: undefined }, { colors }),
        ...changeLines.map((change) => ' '.repeat(gutter.length + 2) + colors.dim(printable(change))),
      ];
    }),
  ]);
  return [...lines, ...[...lastWithEachHint(findings)].flatMap(({ hint = '' }) => printableLines(hint))];
}

function foldedLines(section: Section, colors: Colors): string[] {
  const { listed, folds } = foldsOf(section);
  const rows = folds.map(({ rule, amount, names }) => {
    const isRest = listed.some((finding) => finding.rule === rule);
    return { label: `${rule} (${amount}${isRest ? ' more' : ''})`, names };
  });
  const width = Math.max(...rows.map(({ label }) => label.length));
  return [
    ...listed.map(({ rule, severity, message }) =>
      headline({ rule, severity, message: cut(message, WIDTH + 12 - rule.length) }, { colors }),
    ),
    ...rows.map(({ label, names }) =>
      printable(`${label.padEnd(width)}  ${cut(namesWithin(names, WIDTH - width), WIDTH + 12 - width)}`),
    ),
  ];
}

function remarkLines({ heading, items }: Remarks, colors: Colors): string[] {
  return [
    colors.bold(heading),
    ...items.map(({ subject, reason }) =>
      [subject && colors.cyan(printable(subject)), printableLines(reason).join('\n  | ')]
        .filter(Boolean)
        .join('  '),
    ),
  ];
}
