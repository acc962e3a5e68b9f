import { isMasked, REDUCED_KEY, REDUCED_TEXT } from '../protocol/placeholders.ts';
import { HOST_SPECIFIC_METHODS, NAMED_BY_USER, SHAPE_FIELDS } from '../protocol/host-results.ts';
import { MADE_UP_VALUES } from '../protocol/private.ts';
import { isAbsolutePath } from '../wire/file-path.ts';
import { idOf, methodOf, type RequestId } from '../wire/frame.ts';
import { isObject, stringAt, stringifyJson, typeOf, type Json, type JsonObject } from '../wire/json.ts';

/** Whether a line shows that Codex ran in somebody's own home, or with their account. */
export function showsRealUse({ result }: JsonObject): boolean {
  if (result === undefined) return false;
  const email = stringAt(result, 'account', 'email');
  if (email !== undefined) return !isMasked(email) && !MADE_UP_VALUES.has(email);
  return /[\\/]\.codex[\\/]?$/.test(stringAt(result, 'codexHome') ?? '');
}

/** Makes a function that takes each line in turn, and returns it with a host-specific result reduced to its shape. */
export function createReducer(): (line: JsonObject) => JsonObject {
  const waiting = new Set<RequestId | undefined>();
  return (line) => {
    const { _meta, _sent, result } = line;
    if (_meta !== undefined) waiting.clear();
    else if (isObject(_sent) && HOST_SPECIFIC_METHODS.has(methodOf(_sent) ?? '')) waiting.add(idOf(_sent));
    else if ((result ?? line.error) !== undefined && waiting.delete(idOf(line))) {
      if (!isObject(result) || REDUCED_KEY in result) return line;
      return { ...line, result: { ...(shapeOf(result, '') as JsonObject), [REDUCED_KEY]: 'host-specific' } };
    }
    return line;
  };
}

/** The same types with no content. A list or a table keeps one element of each shape. */
function shapeOf(value: Json, name: string): Json {
  if (Array.isArray(value)) return distinct(value.map((item) => shapeOf(item, name)));
  if (isObject(value)) {
    const entries = Object.entries(value as Record<string, Json>);
    const isTable = NAMED_BY_USER.test(name);
    // A key that is no identifier is a path, a URL or a name, wherever it is.
    const isNamed = (key: string) => (isTable && !SHAPE_FIELDS.has(key)) || !/^[\w$]+$/.test(key);
    const named = distinct(
      entries.filter(([key]) => isNamed(key)).map(([, item]) => shapeOf(item, `${name}.*`)),
    );
    return Object.fromEntries([
      ...entries
        .filter(([key]) => !isNamed(key))
        .map(([key, item]) => [key, shapeOf(item, name ? `${name}.${key}` : key)]),
      ...named.map((item, index) => [`${REDUCED_TEXT}-${index + 1}`, item]),
    ]) as JsonObject;
  }
  if (typeOf(value) === 'number') return 0;
  if (typeof value !== 'string' || SHAPE_FIELDS.has(name.slice(name.lastIndexOf('.') + 1))) return value;
  return isAbsolutePath(value) ? `/${REDUCED_TEXT}` : REDUCED_TEXT;
}

function distinct(shapes: Json[]): Json[] {
  return [...new Map(shapes.map((shape) => [stringifyJson(shape), shape])).values()];
}
