import type { Claim } from '../claims.ts';
import { remarksOf, sectionsOf, type Remarks } from '../digest.ts';
import { verdictOf, type Outcome } from '../outcome.ts';
import { printable } from '../terminal.ts';
import { findingMarkup } from './finding.ts';
import { markup, type Markup } from './markup.ts';
import { controls, nothingFits, page } from './page.ts';

const VERDICT_TONES = ['pass', 'fail', 'skipped'];

/** The page reads without its script, which only adds search and keys. */
export function formatFindingsPage(outcome: Outcome): string {
  const sections = sectionsOf(outcome);
  const rules = [...new Set(outcome.findings.map(({ rule }) => rule))].sort();
  const filters = controls({
    severity: [['', 'All severities'], ...sections.map((it): [string, string] => [it.severity, it.heading])],
    rule: [['', 'All rules'], ...rules.map((rule): [string, string] => [rule, rule])],
  });
  let number = 0;
  const lists = sections.map(
    ({ severity, heading, findings }) => markup`<section><h2 class="${severity}">${heading}</h2>
${findings.map((finding) => findingMarkup(finding, `F${++number}`))}</section>`,
  );
  // Hundreds of additive findings must not push the remarks out of sight.
  const additive = sections.at(-1)?.severity === 'additive' && lists.pop();
  const body = markup`<header><h1>${printable(outcome.title)}</h1>
<p class="verdict ${VERDICT_TONES[outcome.exitCode]}">${verdictOf(outcome)}</p>${filters}</header>
<main>${nothingFits('finding')}${outcome.claims && claimsMarkup(outcome.claims)}${lists}${remarksOf(outcome, true).map(remarksMarkup)}${additive}
<section><h2>Checked (${outcome.checked.length})</h2>
<ul>${outcome.checked.map((name) => markup`<li class="entry"><code>${printable(name)}</code></li>`)}</ul></section></main>`;
  return [...page(outcome.title, 'findings', [body])].join('');
}

function claimsMarkup(claims: Claim[]): Markup {
  const items = claims.map(
    ({
      number,
      claim,
      status,
      evidence,
    }) => markup`<li class="entry"><b class="${status}">${status}</b> ${number} ${printable(claim)}
<ul>${evidence.map((line) => markup`<li>${printable(line)}</li>`)}</ul></li>`,
  );
  return markup`<section><h2>Claims</h2><ul>${items}</ul></section>`;
}

function remarksMarkup({ heading, items }: Remarks): Markup {
  const lines = items.map(
    ({ subject, reason }) =>
      markup`<li class="entry"><code>${printable(subject)}</code> ${printable(reason)}</li>`,
  );
  return markup`<section><h2>${heading}</h2><ul>${lines}</ul></section>`;
}
