import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';
import type { LineFinder } from '../wire/json-positions.ts';
import { isWithin, type Path } from '../wire/path.ts';

type Place = [path: Path, line: number];

/** smol-toml reads values faster but keeps no positions, so the text is parsed again when a line is asked for. */
export function tomlLineFinder(text: string): LineFinder {
  return (path) => {
    const places = parseTOML(text, { tomlVersion: 'latest' }).body[0].body.flatMap((node) =>
      placesIn(node, []),
    );
    for (let depth = path.length; depth > 0; depth--) {
      const found = places.find(([place]) => isWithin(place, path.slice(0, depth)));
      if (found) return found[1];
    }
    return undefined;
  };
}

/** Each table, key and list element, in the order of the text. */
function placesIn(node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode, parent: Path): Place[] {
  const place = (path: Path, children: (typeof node)[]): Place[] => [
    [path, node.loc.start.line],
    ...children.flatMap((child, index) =>
      placesIn(child, node.type === 'TOMLArray' ? [...path, index] : path),
    ),
  ];
  switch (node.type) {
    case 'TOMLTable':
      return place(node.resolvedKey, node.body);
    case 'TOMLKeyValue':
      return place([...parent, ...getStaticTOMLValue(node.key)], [node.value]);
    case 'TOMLInlineTable':
      return place(parent, node.body);
    case 'TOMLArray':
      return place(parent, node.elements);
    case 'TOMLValue':
      return place(parent, []);
  }
}
