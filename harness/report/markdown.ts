import type { Finding } from '../findings.ts';
import { foldsOf, lastWithEachHint, remarksOf, sectionsOf, type Section } from './digest.ts';
import { verdictOf, type Outcome } from './outcome.ts';
import { printable } from './terminal.ts';
import { evidence, type TextStyle } from './text.ts';
import { count, firstChangeOf, locationOf, namesWithin } from './wording.ts';

// GitHub refuses a comment of more than 65,536 characters, and a step's summary of more than 1 MiB.
const COMMENT_BYTES = 60_000;
const SUMMARY_BYTES = 1_000_000;

interface List {
  heading: string;
  items: string[];
}

/** Fits a pull request's comment; with `verbose`, a job summary. */
export function formatMarkdown(outcome: Outcome, { verbose }: TextStyle): string {
  const limit = verbose ? SUMMARY_BYTES : COMMENT_BYTES;
  const head = `## ${text(outcome.title)}\n\n**${verdictOf(outcome)}**\n`;
  const claims = (outcome.claims ?? []).map(({ number, claim, status, evidence }) =>
    [`- **${status}** ${number} ${text(claim)}`, ...evidence.map((line) => `  - ${text(line)}`)].join('\n'),
  );
  const findings = sectionsOf(outcome, verbose).map((section) => ({
    heading: section.heading,
    items: sectionItems(section, verbose),
  }));
  const remarks = remarksOf(outcome, verbose).map(({ heading, items }) => ({
    heading,
    items: items.map(({ subject, reason }) => `- ${subject && `${code(subject)}: `}${text(reason)}`),
  }));
  if (claims.length > 0) findings.unshift({ heading: 'Claims', items: claims });
  // The remarks get their room first, so that no flood of findings hides what was not checked.
  const tail = within(remarks, limit / 2);
  return head + within(findings, limit - Buffer.byteLength(head + tail)) + tail;
}

function sectionItems(section: Section, verbose?: boolean): string[] {
  const { room, findings } = section;
  if (room === 'folded') {
    const { listed, folds } = foldsOf(section);
    return [
      ...listed.map((finding) => `- ${headline(finding)}`),
      ...folds.map(
        ({ rule, amount, names }) => `- ${code(rule)} (${amount}): ${text(namesWithin(names, 240))}`,
      ),
    ];
  }
  const hinted = lastWithEachHint(findings);
  return findings.map((finding) =>
    [
      `- ${headline(finding)}`,
      ...(room === 'full' ? evidenceLines(finding, verbose) : []),
      ...(room === 'brief' ? firstChangeOf(finding).map(code) : []),
      ...(finding.hint && hinted.has(finding) ? [text(finding.hint)] : []),
    ].join('\n  '),
  );
}

function headline(finding: Finding): string {
  const location = locationOf(finding);
  return `${location && `${code(location)} `}${text(finding.message)} (${code(finding.rule)})`;
}

function evidenceLines(finding: Finding, verbose?: boolean): string[] {
  const lines = evidence(finding, { verbose });
  return finding.changes?.length || finding.detail ? fenced(lines) : lines.map(code);
}

/** Every heading, and as many items as fit. */
function within(lists: List[], bytes: number): string {
  return lists
    .map(({ heading, items }) => {
      const kept = items.filter((item) => {
        const size = Buffer.byteLength(item) + 1;
        if (size > bytes) return false;
        bytes -= size;
        return true;
      });
      const left = items.length - kept.length;
      if (left > 0)
        kept.push(`- ${count(left, 'more item')} did not fit. \`--format html\` shows everything.`);
      return `\n### ${heading}\n\n${kept.join('\n')}\n`;
    })
    .join('');
}

/** Text that Markdown shows as it is. Code spans keep GitHub from linking addresses, issues and people. */
function text(value: string): string {
  return printable(value)
    .split(/((?<!\S)(?:`[^`]+`(?![^\s.,:;])|\S*(?:@\w|#\d|:\/\/|www\.)\S*))/)
    .map((part, index) =>
      index % 2 === 1
        ? code(part.replace(/^`(.+)`$/, '$1'))
        : part.replace(/[\\`*[\]<>&|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&'),
    )
    .join('')
    .trim()
    .replace(/^(\d+(?=[.)])|(?=[-+=]))/, '$1\\');
}

function code(value: string): string {
  const ticks = ticksAround(value, 1);
  const space = value.includes('`') ? ' ' : '';
  return ticks + space + printable(value) + space + ticks;
}

function fenced(lines: string[]): string[] {
  const fence = ticksAround(lines.join('\n'), 3);
  return [`${fence}diff`, ...lines, fence];
}

function ticksAround(value: string, least: number): string {
  return '`'.repeat((value.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
