import { stringifyJson, typeOf, type Json } from '../wire/json.ts';
import { hurting, subjectOf, type Pair, type SchemaChange, type Sides } from './change.ts';
import { CLOSED, INTEGER, limitsMetBy, unmetLimits } from './limits.ts';
import { counterpartOf, isAlike, nameOf, type Variant } from './variants.ts';

/** Which types, enum values and variants came and went, and the pairs of variants that stayed. */
export function compareUnions(sides: Sides): { changes: SchemaChange[]; pairs: Pair[] } {
  const lostTypes = ofOtherTypes(sides.before, sides.after);
  const newTypes = ofOtherTypes(sides.after, sides.before);
  const kept: Sides = {
    ...sides,
    before: sides.before.filter((variant) => !lostTypes.includes(variant)),
    after: sides.after.filter((variant) => !newTypes.includes(variant)),
  };
  const pairs = pairVariants(kept);
  return {
    changes: [
      ...typeChanges(sides, lostTypes, newTypes),
      ...valueChanges(kept),
      ...variantChanges(kept, pairs),
    ],
    pairs,
  };
}

/** A Rust enum mixes strings with objects of one key, so there the first of either is not a new type. */
function ofOtherTypes(variants: Variant[], others: Variant[]): Variant[] {
  const isEnumCase = ({ type, values, required, limits }: Variant) =>
    type === 'string' ? values !== undefined : required.size === 1 && limits.includes(CLOSED);
  const staysEnum = variants.some(
    (a) => isEnumCase(a) && others.some((b) => isEnumCase(b) && a.type === b.type),
  );
  return variants.filter(
    (variant) => !others.some(({ type }) => type === variant.type) && !(staysEnum && isEnumCase(variant)),
  );
}

function typeChanges(sides: Sides, lost: Variant[], gained: Variant[]): SchemaChange[] {
  if (lost.length + gained.length === 0) return [];
  const { before, after, direction, label } = sides;
  // Whether a value may be null is a matter of the place that holds it, not of its named type.
  const subject = [...lost, ...gained].some(({ type }) => type === 'null') ? label : subjectOf(sides);
  return [
    {
      rule: 'schema-type-changed',
      severity: (direction === 'sent' ? lost : gained).length > 0 ? 'breaking' : 'additive',
      message: `${subject} is now ${typesOf(after)} (was ${typesOf(before)})`,
      affects: (value) =>
        direction === 'sent' ? lost.some(({ type }) => type === typeOf(value)) : value !== null,
    },
  ];
}

function typesOf(variants: Variant[]): string {
  const types = new Set(variants.map(({ type, limits }) => (limits.includes(INTEGER) ? 'integer' : type)));
  return types.size === 6 ? 'any value' : [...types].join(' or ') || 'not allowed';
}

function valueChanges(sides: Sides): SchemaChange[] {
  const { before, after, direction } = sides;
  const listing = (variants: Variant[]) => variants.filter(({ values }) => values);
  const subject = subjectOf({ ...sides, before: listing(before), after: listing(after) });
  const [lost, gained] = [valuesRefused(before, after), valuesRefused(after, before)];
  const changes: SchemaChange[] = [];
  if (lost.length > 0) {
    changes.push({
      ...hurting('sent', 'schema-value-removed', direction),
      message: `${subject} lost the value`,
      members: lost.map((value) => stringifyJson(value)),
      affects: (value) => lost.includes(value),
    });
  }
  if (gained.length > 0) {
    changes.push({
      ...hurting('received', 'schema-value-added', direction),
      message: `${subject} gained the value`,
      members: gained.map((value) => stringifyJson(value)),
      enumeration: { name: subject, former: before.flatMap(({ values = [] }) => values), gained },
      affects: (value) => value !== null,
    });
  }
  return changes;
}

/** The values that one side lists and the other does not allow. */
function valuesRefused(listing: Variant[], others: Variant[]): Json[] {
  return listing.flatMap(({ type, values = [], limits }) =>
    values.filter((value) => {
      const allows = (other: Variant) =>
        other.type === type &&
        (other.values?.includes(value) ?? true) &&
        unmetLimits(other.limits, [...limits, ...limitsMetBy(value)]).length === 0;
      return !others.some(allows);
    }),
  );
}

/** Every variant that may be written needs one that reads it: the old client writes what is sent. */
function pairVariants({ before, after, direction }: Sides): Pair[] {
  const [writers, readers] =
    direction === 'sent' ? [unlisted(before), unlisted(after)] : [unlisted(after), unlisted(before)];
  return writers.flatMap((written) => {
    const read = counterpartOf(written, writers, readers);
    if (!read) return [];
    return direction === 'sent' ? { before: written, after: read } : { before: read, after: written };
  });
}

function unlisted(variants: Variant[]): Variant[] {
  return variants.filter(({ values }) => !values);
}

function variantChanges(sides: Sides, pairs: Pair[]): SchemaChange[] {
  const unpaired = (side: keyof Pair, other: keyof Pair) =>
    unlisted(sides[side])
      .filter((variant) => !pairs.some((pair) => pair[side] === variant))
      .filter((variant) => !unlisted(sides[other]).some((twin) => isAlike(variant, twin)));
  // A tag that lives on in another form does not say which form is meant.
  const name = (variant: Variant) =>
    variant.tag && pairs.some(({ before }) => before.tag?.value === variant.tag?.value)
      ? `${nameOf(variant)} ${nameOf({ ...variant, tag: undefined })}`
      : nameOf(variant);
  const [lost, gained] = [unpaired('before', 'after'), unpaired('after', 'before')];
  const isReplaced = (variants: Variant[], gone: Variant[]) =>
    gone.length > 0 && variants.every((variant) => variant.type === 'null' || gone.includes(variant));
  if (isReplaced(sides.before, lost) && isReplaced(sides.after, gained)) {
    const message = `${subjectOf(sides)} keeps none of its variants`;
    return [
      { rule: 'schema-type-changed', severity: 'breaking', message, affects: (value) => value !== null },
    ];
  }
  const changes: SchemaChange[] = [];
  if (lost.length > 0) {
    changes.push({
      ...hurting('sent', 'schema-variant-removed', sides.direction),
      message: `${subjectOf(sides)} lost the variant`,
      members: lost.map(name),
      affects: (value, fitting) =>
        fitting.some((variant) => lost.includes(variant)) &&
        !sides.after.some(({ values }) => values?.includes(value)),
    });
  }
  if (gained.length > 0) {
    changes.push({
      ...hurting('received', 'schema-variant-added', sides.direction),
      message: `${subjectOf(sides)} gained the variant`,
      members: gained.map(name),
      affects: (value) => value !== null,
    });
  }
  return changes;
}
