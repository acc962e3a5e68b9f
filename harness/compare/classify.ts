import { subjectOf } from '../protocol/subjects.ts';
import { ticksPerSecond, volatilityOf } from '../protocol/volatile.ts';
import type { Difference } from '../wire/difference.ts';
import { arrayAt, stringAt, stringifyJson, typeOf, valueAt, type Json } from '../wire/json.ts';
import { formatPath, type Path } from '../wire/path.ts';
import { normalise } from './normalise.ts';
import { drift, type CompareRule, type Drift } from './rules.ts';

/** A message quotes a value whole or not at all, since a part of a secret would get past the report's redactor. */
const SHORT_ENOUGH_TO_QUOTE = 50;

const UNITS = new Map([
  [1, 'seconds'],
  [1e3, 'milliseconds'],
  [1e6, 'microseconds'],
  [1e9, 'nanoseconds'],
]);

/** Gives one difference in a server frame its rule and its sentence. `frame` is the newer one. */
export function classify(method: string, difference: Difference, frame: Json): Drift {
  const { before, after } = difference;
  const rule = ruleOf(difference, frame);
  const kind = rule === 'value-changed' ? 'value' : rule === 'field-added' ? 'addition' : 'shape';
  const { name, scope, bundled } = subjectOf(method, difference.path, kind);
  // Which frame hands out an id is the point of a change to it.
  const owner = rule === 'id-changed' ? method : scope;
  const path = formatPath(difference.path);
  // The changes to one table or counter are one finding, which is named after the first of them.
  const field = bundled ? path.replace(/^(params|result)\./, '') : name;
  return drift(rule, `${owner} ${name}`, {
    message: `${field}${owner && ` of ${method}`} ${predicateOf(rule, difference)}`,
    method,
    path,
    changes: [{ path, before, after }],
    severity: rule === 'field-removed' && before === null ? 'risky' : undefined,
  });
}

function ruleOf({ path, before, after }: Difference, frame: Json): CompareRule {
  if (before === undefined || after === undefined) {
    if (typeof path.at(-1) === 'number') return 'value-changed';
    if (before === undefined) return 'field-added';
    return siblingsStillHave(frame, path) ? 'value-changed' : 'field-removed';
  }
  if (before !== null && after !== null && typeOf(before) !== typeOf(after)) return 'type-changed';
  if (typeof before === 'number' && typeof after === 'number' && volatilityOf(path) === 'clock')
    return 'unit-changed';
  const onlyIds =
    typeof before === 'string' &&
    typeof after === 'string' &&
    normalise(before).text === normalise(after).text;
  return onlyIds ? 'id-changed' : 'value-changed';
}

/** An optional field of one element of a list, such as one skill's icon. */
function siblingsStillHave(frame: Json, path: Path): boolean {
  const index = path.findLastIndex((key) => typeof key === 'number');
  const inside = path.slice(index + 1);
  return (
    index > 0 &&
    arrayAt(frame, ...path.slice(0, index)).some((item) => valueAt(item, ...inside) !== undefined)
  );
}

function predicateOf(rule: CompareRule, difference: Difference): string {
  const { before = null, after = null } = difference;
  const unitOf = (reading: Json) => UNITS.get(ticksPerSecond(Number(reading))) ?? 'something else';
  switch (rule) {
    case 'field-added':
      return 'is new';
    case 'field-removed':
      return 'is gone';
    case 'type-changed':
      return `changed its type from ${typeOf(before)} to ${typeOf(after)}`;
    case 'unit-changed':
      return `changed its unit from ${unitOf(before)} to ${unitOf(after)}`;
    case 'id-changed':
      return 'now names something else';
    default:
      return describeChange(difference);
  }
}

/** What became of a value, such as `gained "audio"` or `changed from 1 to 2`. */
function describeChange({ path, before, after }: Difference): string {
  if (before !== undefined && after !== undefined) {
    const isWording = typeof before === 'string' && typeof after === 'string';
    const [was, is] = [quote(before), quote(after)];
    return isWording && !(was && is)
      ? 'has another text'
      : `changed from ${was ?? kindOf(before)} to ${is ?? kindOf(after)}`;
  }
  if (typeof path.at(-1) !== 'number') return 'is missing from one element';
  const element = before ?? after ?? null;
  return `${before === undefined ? 'gained' : 'lost'} ${quote(element) ?? kindOf(element)}`;
}

function quote(value: Json): string | undefined {
  const text = stringifyJson(value);
  return text.length < SHORT_ENOUGH_TO_QUOTE ? text : undefined;
}

function kindOf(value: Json): string {
  const name = stringAt(value, 'type') ?? stringAt(value, 'name');
  if (name !== undefined && quote(name)) return `the object ${quote(name)}`;
  return typeof value === 'string' ? 'a text' : Array.isArray(value) ? 'a list' : 'an object';
}
