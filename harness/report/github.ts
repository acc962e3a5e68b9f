import { relative, sep } from 'node:path';
import type { Finding, Place } from '../findings.ts';
import { foldsOf, remarksOf, sectionsOf } from './digest.ts';
import { verdictOf, type Outcome } from './outcome.ts';
import { printable, printableLines } from './terminal.ts';
import { evidence, type TextStyle } from './text.ts';
import { namesWithin } from './wording.ts';

type Level = 'error' | 'warning' | 'notice';

const LEVELS = { breaking: 'error', risky: 'warning', additive: 'notice' } as const;

/** Workflow commands. GitHub shows ten annotations of each level for a step, and the rest in the log. */
export function formatAnnotations(outcome: Outcome, { verbose }: TextStyle): string {
  const remarks = remarksOf(outcome, verbose).map(({ kind, heading, items }) =>
    annotation(
      kind === 'accepted' ? 'notice' : 'warning',
      heading,
      items.map(({ subject, reason }) => printable(subject ? `${subject}: ${reason}` : reason)),
    ),
  );
  const annotate = (finding: Finding) => {
    const { severity, rule, message, hint } = finding;
    const lines = [
      printable(message),
      ...evidence(finding, { verbose }),
      ...(hint ? printableLines(hint) : []),
    ];
    return annotation(LEVELS[severity], `${severity}: ${rule}`, lines, finding);
  };
  const findings = sectionsOf(outcome, verbose).flatMap((section) => {
    if (section.room !== 'folded') return section.findings.map(annotate);
    const { listed, folds } = foldsOf(section);
    const lines = folds.map(({ rule, amount, names }) => `${rule} (${amount}): ${namesWithin(names, 240)}`);
    const rest =
      lines.length > 0 ? [annotation(LEVELS[section.severity], section.heading, lines.map(printable))] : [];
    return [...rest, ...listed.map(annotate)];
  });
  // The remarks come first, so that ten risky findings cannot hide what was not checked.
  return [...remarks, ...findings, annotation('notice', outcome.title, [verdictOf(outcome)])].join('');
}

function annotation(level: Level, title: string, lines: string[], { recording, line }: Place = {}): string {
  const properties = Object.entries({
    file: recording && fromCheckout(recording),
    line: recording && line,
    title,
  })
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${printable(String(value)).replace(/[%:,]/g, encodeURIComponent)}`);
  return `::${level} ${properties.join(',')}::${lines.join('\n').replace(/[%\n]/g, encodeURIComponent)}\n`;
}

/** GitHub looks for a file from the root of the checkout, whatever the step's working directory is. */
function fromCheckout(file: string): string {
  const path = relative(process.env.GITHUB_WORKSPACE ?? '.', file);
  return path.startsWith('..') ? file : path.replaceAll(sep, '/');
}
