import { linkTo } from './address.ts';
import { connect, type Query } from './controls.ts';
import { addExcerpt, markHits, searchableText, unmarkHits } from './search.ts';

/** The findings, and the items of the other lists. */
const texts = new Map(
  [...document.querySelectorAll<HTMLElement>('.entry')].map((it) => [it, searchableText(it)]),
);
const findings = [...document.querySelectorAll('details')];
const shownFinding = (id: string) => findings.find((finding) => finding.id === id && !finding.hidden);

connect({
  filter(query) {
    for (const [entry, text] of texts) filterEntry(entry, text, query);
    for (const section of document.querySelectorAll('section')) countShown(section);
    const amount = `${findings.filter(({ hidden }) => !hidden).length} of ${findings.length} findings`;
    return { amount, isEmpty: findings.every(({ hidden }) => hidden) };
  },
  has: (id) => shownFinding(id) !== undefined,
  open: (id) => shownFinding(id)!,
});

function filterEntry(entry: HTMLElement, text: string, query: Query): void {
  const { severity, rule } = entry.dataset;
  const summary = entry.querySelector('summary');
  const isAllowed = !summary || (query.allows('severity', severity) && query.allows('rule', rule));
  entry.hidden = !isAllowed || query.pattern?.test(text) === false;
  unmarkHits(entry);
  if (entry.hidden) return;
  if (summary) addExcerpt(summary, query.pattern, [text]);
  markHits(entry, query.pattern);
  entry.querySelector('a')?.setAttribute('href', linkTo(entry.id));
}

/** One item of a list may stand for several things, so a list that is whole keeps the count that it came with. */
function countShown(section: HTMLElement): void {
  const entries = [...section.querySelectorAll<HTMLElement>('.entry')];
  const shown = entries.filter(({ hidden }) => !hidden).length;
  const heading = section.querySelector('h2')!;
  const whole = (heading.dataset.whole ??= heading.textContent);
  heading.textContent = shown === entries.length ? whole : whole.replace(/\(\d+\)$/, `(${shown})`);
  section.hidden = shown === 0 && entries.length > 0;
}
