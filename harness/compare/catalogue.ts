import { isCatalogueContent, type Catalogue } from '../protocol/catalogues.ts';
import { isObject, stringAt, stringifyJson, typeOf, type Json, type JsonObject } from '../wire/json.ts';
import { formatPath, type Path } from '../wire/path.ts';
import { fingerprint } from './normalise.ts';
import { drift, type CompareRule, type Drift } from './rules.ts';

/** What one field holds across all the entries of a catalogue. */
interface Field {
  /** Its first place in the frame. */
  path: Path;
  parent: string;
  types: Set<string>;
  /** Its texts that are values of an enum. */
  values: Set<string>;
}

interface CatalogueEntry {
  path: Path;
  value: Json;
}

/** Takes the entries that Codex shipped out of a frame, so that the rest can be compared as usual. */
export function splitCatalogue(frame: Json, catalogue: Catalogue): { rest: Json; entries: CatalogueEntry[] } {
  const entries: CatalogueEntry[] = [];
  function without(value: Json, path: Path): Json {
    const key = catalogue.path[path.length];
    if (isObject(value) && key !== undefined && value[key] !== undefined) {
      return { ...value, [key]: without(value[key], [...path, key]) };
    }
    if (!Array.isArray(value)) return value;
    if (key !== undefined) return value.map((item, index) => without(item, [...path, index]));
    return value.filter((item, index) => {
      const isShipped = isObject(item) && catalogue.ships(item);
      if (isShipped) entries.push({ path: [...path, index], value: item });
      return !isShipped;
    });
  }
  return { rest: without(frame, []), entries };
}

/**
 * Compares two catalogues by what a client has to decode: which fields occur, with which types and enum values.
 * Which entries exist and what they say is content, and gives one additive finding.
 */
export function compareCatalogues(
  method: string,
  before: CatalogueEntry[],
  after: CatalogueEntry[],
): Drift[] {
  const [first] = before;
  if (!first && after.length === 0) return [];
  const path = formatPath((first ?? after[0]!).path.slice(0, -1));
  if (after.length === 0) {
    const message = `${method} no longer lists anything that Codex ships`;
    return [drift('value-changed', `${method} empty`, { message, method, path })];
  }
  const [old, fresh] = [fieldsOf(before), fieldsOf(after)];
  const found = [...new Set([...old.keys(), ...fresh.keys()])].flatMap((name) =>
    compareField(method, name, old, fresh),
  );
  const contentOf = (entries: CatalogueEntry[]) => fingerprint(entries.map(({ value }) => value));
  if (contentOf(before) === contentOf(after)) return found;
  const message = `${method} ${describeEntries(before, after)}`;
  return [...found, drift('catalogue-changed', method, { message, method, path, notable: true })];
}

function compareField(
  method: string,
  name: string,
  old: Map<string, Field>,
  fresh: Map<string, Field>,
): Drift[] {
  const [was, is] = [old.get(name), fresh.get(name)];
  const { path, parent } = (is ?? was)!;
  const report = (rule: CompareRule, text: string, fields?: Partial<Drift>) => [
    drift(rule, `${method} ${name}`, {
      message: `\`${name.replaceAll('.*', '')}\` of ${method} ${text}`,
      method,
      path: formatPath(path),
      ...fields,
    }),
  ];
  const typesIn = ({ types }: Field) => [...types].filter((type) => type !== 'null');

  if (!was || !is) {
    // With nothing to hold it on the other side, such as an empty list, a field has neither come nor gone.
    const couldHold = (was ? fresh : old).get(parent)?.types.has('object');
    if (!couldHold) return [];
    if (!was) return report('field-added', 'is new');
    // A field that only some entries had has left with those entries.
    if (was.types.has('absent')) return [];
    return report('field-removed', 'is gone', { severity: typesIn(was).length === 0 ? 'risky' : 'breaking' });
  }
  const gainedTypes = [...is.types].filter((type) => !was.types.has(type));
  const otherType = gainedTypes.find((type) => type !== 'null' && type !== 'absent');
  const [usual] = typesIn(was).filter((type) => type !== 'absent');
  if (otherType && usual) return report('type-changed', `changed its type from ${usual} to ${otherType}`);

  const gained = [
    ...[...is.values].filter((value) => !was.values.has(value)).map((value) => stringifyJson(value)),
    ...gainedTypes.filter((type) => type === 'null' && !isCatalogueContent(name, '')),
  ];
  return gained.length > 0 ? report('value-added', `gained ${gained.join(', ')}`) : [];
}

/** By dotted name, with `*` for the elements of a list. The entry itself has the empty name. */
function fieldsOf(entries: CatalogueEntry[]): Map<string, Field> {
  const fields = new Map<string, Field>();
  const objects = new Map<string, JsonObject[]>();
  function visit(value: Json, path: Path, name: string, parent: string): void {
    const field = fields.get(name) ?? { path, parent, types: new Set(), values: new Set() };
    fields.set(name, field);
    field.types.add(typeOf(value));
    if (typeof value === 'string' && !isCatalogueContent(name, value)) field.values.add(value);
    if (Array.isArray(value))
      value.forEach((item, index) => visit(item, [...path, index], `${name}.*`, name));
    if (!isObject(value)) return;
    objects
      .set(name, objects.get(name) ?? [])
      .get(name)!
      .push(value);
    for (const [key, item = null] of Object.entries(value)) {
      visit(item, [...path, key], name === '' ? key : `${name}.${key}`, name);
    }
  }
  for (const { value, path } of entries) visit(value, path, '', '');
  for (const [name, { path, parent, types }] of fields) {
    const key = path.at(-1);
    const isOptional =
      name !== '' && typeof key === 'string' && objects.get(parent)?.some((holder) => !(key in holder));
    if (isOptional) types.add('absent');
  }
  return fields;
}

function describeEntries(before: CatalogueEntry[], after: CatalogueEntry[]): string {
  const namesOf = (entries: CatalogueEntry[]) =>
    new Set(entries.map(({ value }) => stringAt(value, 'id') ?? stringAt(value, 'name') ?? 'an entry'));
  const [old, fresh] = [namesOf(before), namesOf(after)];
  const only = (verb: string, these: Set<string>, those: Set<string>) => {
    const names = [...these].filter((name) => !those.has(name));
    return names.length === 0 ? [] : [`${verb} ${names.join(', ')}`];
  };
  const changes = [...only('gained', fresh, old), ...only('lost', old, fresh)];
  return changes.join(' and ') || 'describes or orders its entries differently';
}
