import type { Finding } from '../../findings.ts';
import { verdictOf, type Outcome } from '../outcome.ts';
import { printable } from '../terminal.ts';
import type { Row } from '../timeline/row.ts';
import { evidenceOf, headlineOf } from './finding.ts';
import { markup, type Markup } from './markup.ts';
import { formatTimelinePage } from './timeline-page.ts';

export interface TracePage {
  outcome: Outcome;
  rows: Iterable<Row>;
  /** For each finding, the line of the timeline at which the client left the recording. */
  lines: (number | undefined)[];
}

const MARK = markup`<section id="trace">`;

/** The timeline of a run that failed, below its findings. The first of them is open. */
export function formatTracePage({ outcome, rows, lines }: TracePage): Iterable<string> {
  const verdict =
    outcome.exitCode === 0 ? 'The command failed, and no tape has a finding.' : verdictOf(outcome);
  const preface = markup`${MARK}<p class="verdict fail">${verdict}</p>
${outcome.findings.map((finding, index) => findingMarkup(finding, index === 0, lines[index]))}
${outcome.unchecked.map(({ reason }) => markup`<p>Not checked: ${printable(reason)}</p>`)}</section>`;
  return formatTimelinePage({ title: `Trace: ${outcome.title}`, rows, preface });
}

export function isTracePage(html: string): boolean {
  return html.startsWith('<!doctype html>') && html.includes(`<main>${MARK.source}`);
}

function findingMarkup(finding: Finding, isOpen: boolean, line: number | undefined): Markup {
  const link = line !== undefined && markup`<p><a href="#L${line}">Show it in the timeline</a></p>`;
  return markup`<details class="finding"${isOpen && markup` open`}><summary>${headlineOf(finding)}</summary>
<div class="body">${link}${evidenceOf(finding)}</div></details>`;
}
