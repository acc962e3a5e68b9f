import { element } from './element.ts';

const MAX_MARKS = 200;
/** About as much of a row as is sure to be in sight. */
const CHARACTERS_IN_SIGHT = 80;
const EXCERPT_MARGIN = 30;

/** Finds a text in any case, and JSON with or without the spaces that the page prints. */
export function patternOf(search: string): RegExp | undefined {
  const tokens = search.match(/[:,{}[\]]|[^\s:,{}[\]]+/g) ?? [];
  const isPunctuation = (token: string) => /^[:,{}[\]]$/.test(token);
  const parts = tokens.map((token, index) => {
    const previous = tokens[index - 1];
    const gap =
      previous === undefined ? '' : isPunctuation(token) || isPunctuation(previous) ? '\\s*' : '\\s+';
    return gap + token.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  });
  return parts.length === 0 ? undefined : new RegExp(parts.join(''), 'i');
}

/** The texts in an element, but for the page's own words, which have the class `label`. */
function textNodesIn(root: Element): Text[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest('.label')) nodes.push(walker.currentNode as Text);
  }
  return nodes;
}

export function searchableText(root: Element): string {
  return textNodesIn(root)
    .map(({ data }) => data)
    .join(' ');
}

/** Wraps each hit in `<mark>`. A hit may reach over several elements. */
export function markHits<Root extends Element>(root: Root, pattern: RegExp | undefined): Root {
  if (!pattern) return root;
  const hits: [start: number, end: number][] = [];
  for (const hit of searchableText(root).matchAll(new RegExp(pattern, 'gi'))) {
    if (hits.push([hit.index, hit.index + hit[0].length]) === MAX_MARKS) break;
  }
  // Splitting a text from its end leaves the offsets of the earlier hits as they are.
  hits.reverse();
  let offset = 0;
  for (const node of textNodesIn(root)) {
    const { length } = node;
    for (const [start, end] of hits) {
      const [from, to] = [Math.max(0, start - offset), Math.min(length, end - offset)];
      if (from >= to) continue;
      node.splitText(to);
      const hit = node.splitText(from);
      hit.replaceWith(element('mark', '', [hit.data]));
    }
    offset += length + 1;
  }
  return root;
}

export function unmarkHits(root: Element): void {
  const marks = root.querySelectorAll('mark');
  for (const mark of marks) mark.replaceWith(...mark.childNodes);
  for (const excerpt of root.querySelectorAll('.excerpt')) excerpt.remove();
  if (marks.length > 0) root.normalize();
}

/** Where a closed row would hide why it was found, this adds the first hit in its context. */
export function addExcerpt(summary: Element, pattern: RegExp | undefined, texts: Iterable<string>): void {
  const inSummary = pattern ? searchableText(summary).search(pattern) : 0;
  if (!pattern || (inSummary !== -1 && inSummary < CHARACTERS_IN_SIGHT)) return;
  for (const text of texts) {
    const hit = pattern.exec(text);
    if (!hit) continue;
    const end = hit.index + hit[0].length;
    const before = text.slice(Math.max(0, hit.index - EXCERPT_MARGIN), hit.index);
    const parts = [`…${before}`, element('mark', '', [hit[0]]), `${text.slice(end, end + EXCERPT_MARGIN)}…`];
    return summary.append(element('span', 'excerpt label', parts));
  }
}
