import { createHash } from 'node:crypto';
import { packagePath, readText } from '../../files.ts';
import { printable } from '../terminal.ts';
import { markup, Markup } from './markup.ts';

/** A whole page in parts, with its script from `browser/`. Its policy lets it load nothing and run that script alone. */
export function* page(
  title: string,
  scriptName: 'findings' | 'timeline',
  body: Iterable<Markup>,
): Generator<string> {
  const style = readText(packagePath('dist/browser/style.css'));
  const script = readText(packagePath(`dist/browser/${scriptName}.js`));
  const policy = `default-src 'none'; style-src ${hashOf(style)}; script-src ${hashOf(script)}`;
  yield markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${printable(title)} · codex-tape</title>
<style>${new Markup(style)}</style>
</head>
<body>
`.source;
  for (const part of body) yield part.source;
  yield markup`<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}

/** The search box and one drop-down list for each filter. A filter's first choice is "all". */
export function controls(filters: Record<string, [value: string, label: string][]>): Markup {
  const lists = Object.entries(filters).map(
    ([name, choices]) => markup`<select id="${name}" aria-label="Filter by ${name}" autocomplete="off">
${choices.map(([value, label]) => markup`<option value="${value}">${printable(label)}</option>`)}</select>`,
  );
  return markup`<div class="controls" role="search">
<input id="search" type="search" aria-label="Search" placeholder="Search (press /)" autocomplete="off">
${lists}<output id="shown"></output></div>`;
}

/** The script shows this when the search and the filters leave nothing. */
export function nothingFits(noun: string): Markup {
  return markup`<p id="nothing" hidden>No ${noun} matches the search and filters. <a href="#">Show everything</a></p>`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
