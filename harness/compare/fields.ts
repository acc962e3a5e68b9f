import { CATALOGUES } from '../protocol/catalogues.ts';
import { isEstimate } from '../protocol/estimates.ts';
import { placeholderOf, REDUCED_KEY } from '../protocol/placeholders.ts';
import { ticksPerSecond, volatilityOf } from '../protocol/volatile.ts';
import type { Bindings } from '../wire/bindings.ts';
import { differences, type Difference, type Pair } from '../wire/difference.ts';
import { isObject, stringAt, typeOf, valueAt, type Json } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';
import { align } from './align.ts';
import { compareCatalogues, splitCatalogue } from './catalogue.ts';
import { classify } from './classify.ts';
import { fingerprint, normalise } from './normalise.ts';
import type { Drift } from './rules.ts';

/** Compares the fields of two frames that stand for each other, and learns which ids do. */
export class FieldComparer {
  readonly #ids: Bindings;
  /** Texts found equal before. Every delta repeats the same few ids. */
  readonly #known = new Map<string, string>();

  constructor(ids: Bindings) {
    this.#ids = ids;
  }

  differences(before: Json | undefined, after: Json | undefined, method = ''): Difference[] {
    return differences(before, after, {
      same: (a, b, path) =>
        this.#same(a, b, path, method) ||
        (typeof a === 'number' && typeof b === 'number' && isEstimate(before, path)),
      pair: pairElements,
      strict: true,
    });
  }

  /** The differences between two server frames, each with its rule. */
  compare(method: string, before: Json, after: Json): Drift[] {
    const classified = (a: Json, b: Json) =>
      this.differences(a, b, method).map((difference) => classify(method, difference, b));
    const catalogue = CATALOGUES.get(method);
    if (!catalogue || [before, after].some((frame) => valueAt(frame, 'result', REDUCED_KEY)))
      return classified(before, after);
    const [old, fresh] = [splitCatalogue(before, catalogue), splitCatalogue(after, catalogue)];
    return [...classified(old.rest, fresh.rest), ...compareCatalogues(method, old.entries, fresh.entries)];
  }

  #same(a: Json | undefined, b: Json | undefined, path: Path, method: string): boolean {
    if (a === undefined || b === undefined) return a === b;
    if (typeof a === 'string' && typeof b === 'string' && this.#sameText(a, b)) return true;
    if (typeOf(a) !== typeOf(b)) return false;
    // Request ids are paired by their place in the conversation, not by their value.
    if (path.length === 1 && path[0] === 'id') return true;
    if (path.length === 2 && path[1] === 'requestId') return this.#ids.bind(requestKey(a), requestKey(b));
    if (typeof a === 'object' && a !== null)
      return isObject(a) && isObject(b) && REDUCED_KEY in a !== REDUCED_KEY in b;
    if (a === b && typeof a !== 'string') return true;
    const volatility = volatilityOf(path, method);
    if (volatility !== 'clock' || typeof a !== 'number') return volatility !== undefined;
    return ticksPerSecond(a) === ticksPerSecond(b as number);
  }

  #sameText(a: string, b: string): boolean {
    if ((a === b && a.length < SHORTEST_ID) || this.#known.get(a) === b) return true;
    const [left, right] = [normalise(a), normalise(b)];
    const same =
      left.text === right.text && left.ids.every((id, index) => this.#ids.bind(id, right.ids[index] ?? ''));
    if (same && a.length < 100) this.#known.set(a, b);
    return same;
  }
}

const SHORTEST_ID = placeholderOf('id', 1).length;

/** How a server request's id is bound, so that `serverRequest/resolved` can be held to it. */
export const requestKey = (id: Json | undefined) => `request ${JSON.stringify(id)}`;

/** Elements with a name or id are paired by it, so that one insertion is one difference. */
function pairElements(before: Json[], after: Json[]): Pair[] {
  if (before.length === 1 && after.length === 1) return [[0, 0]];
  const identity = (item: Json) =>
    isObject(item)
      ? fingerprint([item.type ?? null, item.id ?? item.name ?? item.model ?? null])
      : fingerprint(item);
  const indexed = (items: Json[], side: string) =>
    items.map((item, index) => ({
      index,
      key: identity(item),
      // What is left over was changed if it has the same type or took the same place, and else is another thing.
      kin: stringAt(item, 'type') ?? (before.length === after.length ? String(index) : side),
    }));
  const pairs = align(
    indexed(before, 'before'),
    indexed(after, 'after'),
    ({ key }) => key,
    ({ kin }) => kin,
  );
  return pairs.flatMap(({ before, after, moved }): Pair[] =>
    moved
      ? [
          [before?.index, undefined],
          [undefined, after?.index],
        ]
      : [[before?.index, after?.index]],
  );
}
