import { stringifyJson, type Json, type JsonObject, type JsonType } from '../wire/json.ts';
import type { SchemaDocument } from './document.ts';

/** A keyword that restricts a value beyond its type, its fields and its elements. */
export interface Limit {
  /** For messages, such as `maximum 10`. It is the keyword alone where the value is a schema. */
  label: string;
  /** Equal for equal limits. */
  identity: string;
  bounds: Bound[];
  /** It changes what other keywords mean, so that neither adding nor dropping it is known to be safe. */
  opaque: boolean;
}

/** `measure >= least`. An upper bound is a lower bound on the negated measure. */
interface Bound {
  measure: 'size' | '-size';
  least: number;
  exclusive?: boolean;
}

const KEYWORDS: Record<JsonType, string[]> = {
  null: [],
  boolean: [],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'format'],
  string: ['minLength', 'maxLength', 'pattern', 'format'],
  array: ['minItems', 'maxItems', 'uniqueItems', 'enum', 'const'],
  object: [
    'minProperties',
    'maxProperties',
    'propertyNames',
    'dependencies',
    'dependentRequired',
    'dependentSchemas',
    'enum',
    'const',
  ],
};

const OPAQUE: Partial<Record<JsonType, string[]>> = {
  array: ['prefixItems', 'additionalItems', 'unevaluatedItems', 'contains', 'minContains', 'maxContains'],
  object: ['patternProperties', 'unevaluatedProperties'],
};
const ALWAYS_OPAQUE = ['if', 'then', 'else', '$dynamicRef'];

export const INTEGER: Limit = { label: 'integer', identity: 'integer', bounds: [], opaque: false };
export const CLOSED: Limit = { label: 'no other fields', identity: 'closed', bounds: [], opaque: false };

/** The limits that one schema object puts on values of a type. */
export function limitsOf(part: JsonObject, type: JsonType, document: SchemaDocument): Limit[] {
  return Object.entries(part).flatMap(([keyword, value = null]) => {
    const opaque =
      ALWAYS_OPAQUE.includes(keyword) ||
      (OPAQUE[type]?.includes(keyword) ?? false) ||
      (keyword === 'items' && type === 'array' && Array.isArray(value)) ||
      (keyword === '$ref' && typeof value === 'string' && document.resolve(value) === undefined);
    if (!opaque && keyword !== 'not' && !KEYWORDS[type].includes(keyword)) return [];
    if (!opaque && saysNothing(keyword, value)) return [];
    const label = typeof value === 'object' ? keyword : `${keyword} ${stringifyJson(value)}`;
    const identity = typeof value === 'object' ? `${keyword} ${document.fingerprint(value)}` : label;
    return [{ label, identity, bounds: boundsOf(keyword, value), opaque }];
  });
}

/** The limits that one known value is sure to meet. */
export function limitsMetBy(value: Json): Limit[] {
  const size = typeof value === 'string' ? Array.from(value).length : value;
  if (typeof size !== 'number') return [];
  const exactly = { label: '', identity: '', bounds: between(size, size), opaque: false };
  return Number.isInteger(value) ? [exactly, INTEGER] : [exactly];
}

/** Those of `wanted` that a value may break although it meets all of `given`. */
export function unmetLimits(wanted: Limit[], given: Limit[]): Limit[] {
  const known = given.flatMap((limit) => limit.bounds);
  const holds = (bound: Bound) => known.some((other) => implies(other, bound));
  return wanted.filter(
    ({ identity, bounds }) =>
      !given.some((limit) => limit.identity === identity) && !(bounds.length > 0 && bounds.every(holds)),
  );
}

function implies(given: Bound, wanted: Bound): boolean {
  if (given.measure !== wanted.measure) return false;
  return (
    given.least > wanted.least || (given.least === wanted.least && (given.exclusive || !wanted.exclusive))
  );
}

function saysNothing(keyword: string, value: Json): boolean {
  if (keyword === 'format') return value === 'double' || value === 'float';
  if (keyword === 'uniqueItems') return value === false;
  // zod 4 gives every integer the bounds of the integers that JSON carries exactly.
  if (typeof value === 'number' && Math.abs(value) >= Number.MAX_SAFE_INTEGER) {
    return (value > 0 ? /^(exclusiveM|m)aximum$/ : /^(exclusiveM|m)inimum$/).test(keyword);
  }
  return value === 0 && /^min(Length|Items|Properties)$/.test(keyword);
}

function boundsOf(keyword: string, value: Json): Bound[] {
  if (keyword === 'format' && typeof value === 'string') {
    // Codex names the Rust type of each integer: int32, uint16, or uint for usize.
    const [format, unsigned, bits = 64] = /^(u)?int(\d+)?$/.exec(value) ?? [];
    if (!format) return [];
    const count = 2 ** Number(bits);
    return unsigned ? between(0, count - 1) : between(-count / 2, count / 2 - 1);
  }
  if (typeof value !== 'number' || !/^(exclusiveM|m)(in|ax)/.test(keyword)) return [];
  if (keyword.endsWith('Contains')) return [];
  const exclusive = keyword.startsWith('exclusive');
  return /^(exclusiveM|m)in/.test(keyword)
    ? [{ measure: 'size', least: value, exclusive }]
    : [{ measure: '-size', least: -value, exclusive }];
}

function between(least: number, most: number): Bound[] {
  return [
    { measure: 'size', least },
    { measure: '-size', least: -most },
  ];
}
