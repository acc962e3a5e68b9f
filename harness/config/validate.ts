import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { TapeError } from '../errors.ts';
import { typeOf, valueAt, type Json } from '../wire/json.ts';
import type { LineFinder } from '../wire/json-positions.ts';
import { formatPath, type Path } from '../wire/path.ts';

/** What `readJson` and `readToml` give. A value that was passed as an option has no file and no lines. */
export interface Source {
  value: unknown;
  file?: string;
  lineOf?: LineFinder;
}

type Issue = z.core.$ZodIssue;

interface Problem {
  path: Path;
  message: string;
  hint?: string;
}

/** Checks a parsed file against its schema, and throws the first problem with its line and a fix. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  { value, file, lineOf }: Source,
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message, hint } = describe(pick(result.error.issues), schema, value as Json);
  throw new TapeError('bad-input', message, { file, line: lineOf?.(path), hint });
}

/** A misspelt key also makes the right one go missing, so it comes first. */
function pick(issues: Issue[]): Issue {
  const narrowed = issues.map(narrow);
  return narrowed.find(({ code }) => code === 'unrecognized_keys') ?? narrowed[0]!;
}

/** Of a union's variants, the one that the value comes closest to has the useful complaint. */
function narrow(issue: Issue): Issue {
  if (issue.code !== 'invalid_union') return issue;
  const [nearest] = issue.errors
    .filter((issues) => issues.some(({ code, path }) => path.length > 0 || code !== 'invalid_type'))
    .sort((a, b) => misfit(a) - misfit(b));
  if (!nearest) return issue;
  const inner = pick(nearest);
  return { ...inner, path: [...issue.path, ...inner.path] };
}

function misfit(issues: Issue[]): number {
  return issues.reduce(
    (sum, issue) => sum + (issue.code === 'unrecognized_keys' ? 2 * issue.keys.length : 1),
    0,
  );
}

function describe(issue: Issue, schema: z.ZodType, root: Json): Problem {
  const path = issue.path as Path;
  const place = formatPath(path) || 'the file';
  const found = valueAt(root, ...path);
  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0]!;
    const unknown = [...path, key];
    return {
      path: unknown,
      message: `unknown key ${formatPath(unknown)}`,
      hint: suggest(key, keysAt(schema, path)),
    };
  }
  if (found === undefined) return { path, message: `${place} is missing`, hint: 'Add it.' };
  const expected = typesOf(issue);
  if (expected.length > 0) {
    return {
      path,
      message: `${place} must be ${expected.map(nameType).join(' or ')}, not ${nameType(typeOf(found))}`,
    };
  }
  if (issue.code === 'invalid_value' && typeof found === 'string') {
    return { path, message: `${place} has an unknown value`, hint: suggest(found, issue.values.map(String)) };
  }
  if (issue.code === 'too_small' && (found === '' || (Array.isArray(found) && found.length === 0))) {
    return { path, message: `${place} must not be empty` };
  }
  return { path, message: `${place}: ${issue.message}` };
}

function typesOf(issue: Issue): string[] {
  if (issue.code === 'invalid_type') return [issue.expected];
  return issue.code === 'invalid_union' ? [...new Set(issue.errors.flat().flatMap(typesOf))] : [];
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  null: 'null',
  object: 'an object',
  record: 'an object',
};

function nameType(type: string): string {
  return TYPE_NAMES[type] ?? `a ${type}`;
}

export function suggest(word: string, choices: string[]): string | undefined {
  if (choices.length === 0) return undefined;
  const nearest = closest(word.toLowerCase(), choices);
  const isNear =
    word.includes(nearest) || distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 2);
  return `${isNear ? `Did you mean ${nearest}? ` : ''}The choices are: ${choices.join(', ')}.`;
}

/** The parts of a zod definition that hold further schemas. */
interface Definition {
  shape?: Record<string, z.ZodType>;
  options?: z.ZodType[];
  innerType?: z.ZodType;
  in?: z.ZodType;
  element?: z.ZodType;
  valueType?: z.ZodType;
}

/** The keys that the object at a path may have, in any variant. */
function keysAt(schema: z.ZodType, path: Path): string[] {
  const { shape, options, innerType, in: input, element, valueType } = schema.def as Definition;
  const wrapped = innerType ?? input;
  if (wrapped) return keysAt(wrapped, path);
  if (options) return [...new Set(options.flatMap((option) => keysAt(option, path)))];
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(shape ?? {});
  const child = shape?.[key] ?? element ?? valueType;
  return child ? keysAt(child, rest) : [];
}
