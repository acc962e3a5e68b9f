import { printable } from '../terminal.ts';
import type { Row } from '../timeline/row.ts';
import { markup, Markup } from './markup.ts';
import { controls, nothingFits, page } from './page.ts';

export interface TimelinePage {
  title: string;
  rows: Iterable<Row>;
  /** The filters that it was made with, if it shows only a part of the recording. */
  part?: string;
  /** What stands above the rows. */
  preface?: Markup;
}

/** The rows travel as JSON. The page's script draws those in sight, and lists their methods and threads. */
export function formatTimelinePage(timeline: TimelinePage): Iterable<string> {
  return page(timeline.part ? `Part of ${timeline.title}` : timeline.title, 'timeline', body(timeline));
}

function* body({ title, rows, part, preface }: TimelinePage): Generator<Markup> {
  const filters = controls({
    kind: [
      ['', 'Everything'],
      ['client', 'From the client'],
      ['server', 'From the server'],
      ['approval', 'Approvals and questions'],
      ['error', 'Errors'],
    ],
    method: [['', 'All methods']],
    thread: [['', 'All threads']],
  });
  const notice =
    part && markup`<p class="part">Only a part of the recording: <code>${printable(part)}</code></p>`;
  yield markup`<header><h1>${printable(title)}</h1>${notice}${filters}</header>
<main>${preface}${nothingFits('line')}
<div id="timeline"><noscript>This page needs JavaScript. In a terminal: codex-tape show FILE</noscript></div></main>
<script id="rows" type="application/json">[`;
  let comma = '';
  for (const row of rows) {
    // Inside a script element only `<` can end the data.
    yield new Markup(comma + JSON.stringify(row).replaceAll('<', '\\u003c'));
    comma = ',';
  }
  yield markup`]</script>`;
}
