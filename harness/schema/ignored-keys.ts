import { isObject, type Json } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';
import type { Schema } from './document.ts';
import type { Api, Protocol } from './protocol.ts';
import { shapesFitting, shapesOf, type Shape } from './shapes.ts';
import type { Sighting } from './traffic.ts';

/** The keys of a client frame that a release's schema does not know, and that Codex drops without a word. */
export function ignoredKeys({ message, key }: Sighting, { experimental }: Protocol): Path[] {
  // The stable API refuses an experimental field aloud, so only the experimental one says what is unknown.
  return unknownKeysOf(experimental, key, message.entry.frame);
}

/** The keys of a frame, from either side, that an API does not know. */
export function unknownKeysOf(api: Api, key: string, frame: Json): Path[] {
  const type = api.frames.get(key);
  if (!type) return [];
  const paths = unknownKeys([api.document.schema(type.source)], frame, []);
  // Beside `params` and `result` there is only JSON-RPC's own envelope.
  return paths.filter((path) => path.length > 1);
}

function unknownKeys(schemas: Schema[], value: Json, path: Path): Path[] {
  const shapes = shapesFitting(schemas.flatMap(shapesOf), value);
  if (shapes.length === 0 || schemas.some(({ sources }) => sources.length === 0)) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item, index) =>
      unknownKeys(
        shapes.map(({ rest }) => rest),
        item,
        [...path, index],
      ),
    );
  }
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, child = null]) => {
    const readers = shapes.flatMap((shape) => shape.fields.get(key) ?? (isStruct(shape) ? [] : shape.rest));
    // A null asks for nothing, so nothing is lost with it.
    if (readers.length === 0) return child === null ? [] : [[...path, key]];
    return unknownKeys(readers, child, [...path, key]);
  });
}

/** A Rust struct says nothing of other keys. A map describes them, and a strict struct refuses them. */
function isStruct({ parts }: Shape): boolean {
  return (
    parts.some(({ type }) => type !== undefined) &&
    parts.every((part) => part.additionalProperties === undefined)
  );
}
