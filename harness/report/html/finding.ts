import { placesOf, type Finding } from '../../findings.ts';
import { printable, printableLines } from '../terminal.ts';
import { describePlace, locationOf } from '../wording.ts';
import { markup, type Markup } from './markup.ts';
import { sideBySide } from './side-by-side.ts';

/** One finding, which opens to its evidence. What has the class `label` is the page's own, and is not searched. */
export function findingMarkup(finding: Finding, id: string): Markup {
  const { rule, severity } = finding;
  return markup`<details class="finding entry" id="${id}" data-severity="${severity}" data-rule="${rule}">
<summary>${headlineOf(finding)}</summary>
<div class="body">${evidenceOf(finding)}<p><a class="label" href="#${id}">Link to this finding</a></p></div></details>
`;
}

export function headlineOf(finding: Finding): Markup {
  const { rule, severity, message } = finding;
  return markup`<span class="message">${printable(message)}</span>
<code class="place">${printable(locationOf(finding))}</code><code class="rule ${severity}">${rule}</code>`;
}

export function evidenceOf(finding: Finding): Markup {
  const { detail, hint } = finding;
  const places = placesOf(finding).map(describePlace).filter(Boolean);
  return markup`${comparison(finding)}
${detail && markup`<pre>${printableLines(detail).join('\n')}</pre>`}
<ul>${places.map((place) => markup`<li><code>${printable(place)}</code></li>`)}</ul>
${hint && markup`<p>${printable(hint)}</p>`}`;
}

function comparison({ changes = [], frames, sides = ['old', 'new'] }: Finding): Markup | undefined {
  const heading = (text: string, className: string) =>
    markup`<tr><th colspan="2" class="${className}">${printable(text)}</th></tr>`;
  const groups = changes.map(
    ({ path, before, after }) =>
      markup`<tbody>${path && heading(path, 'path')}${sideBySide(before, after)}</tbody>`,
  );
  if (frames)
    groups.push(
      markup`<tbody>${heading('The whole frame', 'label')}${sideBySide(frames.before, frames.after)}</tbody>`,
    );
  if (groups.length === 0) return undefined;
  return markup`<table><thead class="label"><tr>${sides.map((side) => markup`<th>${printable(side)}</th>`)}</tr></thead>${groups}</table>`;
}
