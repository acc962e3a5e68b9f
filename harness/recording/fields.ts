import { TapeError } from '../errors.ts';
import { isObject, stringifyJson, type Json, type JsonObject } from '../wire/json.ts';
import { FORMAT, type Meta, type Note } from './format.ts';

const isString = (value: Json | undefined) => typeof value === 'string';
const isListOfStrings = (value: Json) => Array.isArray(value) && value.every(isString);
const isObjectOfStrings = (value: Json) => isObject(value) && Object.values(value).every(isString);

const META_TYPES: [key: string, expected: string, fits: (value: Json) => boolean][] = [
  ['cmd', 'a list of strings', isListOfStrings],
  ['env_extra', 'an object of strings', isObjectOfStrings],
  ['folders', 'an object of strings', isObjectOfStrings],
  ['verbatim', 'a list of strings', isListOfStrings],
  ['cwd', 'a string', isString],
  ['format', 'a whole number', Number.isInteger],
  ['codex', 'a string', isString],
  ['platform', 'a string', isString],
  ['scenario', 'a string', isString],
  ['claim', 'a string', isString],
];

/** Checks what a `_meta` line holds. A null counts as left out, as Python writes `None`. */
export function toMeta(value: Json): Meta {
  if (!isObject(value)) throw mistyped('_meta', 'an object');
  const meta = withoutNulls(value);
  // A newer format may have changed any field, so this comes first.
  if (typeof meta.format === 'number' && meta.format > FORMAT) {
    throw new TapeError(
      'bad-input',
      `the file has format ${meta.format}, and this codex-tape reads format ${FORMAT}`,
      {
        hint: 'A newer codex-tape wrote it. Upgrade codex-tape.',
      },
    );
  }
  if (isObject(meta.env_extra)) meta.env_extra = withoutNulls(meta.env_extra);
  for (const [key, expected, fits] of META_TYPES) {
    const field = meta[key];
    if (field !== undefined && !fits(field)) throw mistyped(`_meta.${key}`, expected);
  }
  return meta;
}

const NOTE_TEXTS = ['step', 'stdout', 'stderr', 'stdin', 'signal'];

/** Other tools put anything in a note, so a field of another type is read as text and never refused. */
export function toNote(value: Json): Note {
  const note = withoutNulls(isObject(value) ? value : { step: value });
  for (const key of NOTE_TEXTS) {
    const field = note[key];
    if (field !== undefined) note[key] = asText(field);
  }
  if (note.exit !== undefined && !Number.isInteger(note.exit)) delete note.exit;
  if (note.encoding !== undefined && note.encoding !== 'latin1') delete note.encoding;
  return note;
}

function asText(value: Json): string {
  if (typeof value === 'string') return value;
  return Array.isArray(value) ? value.map(asText).join('\n') : stringifyJson(value);
}

/** A null that a scenario observed is a value like any other. */
function withoutNulls(object: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(object).filter(([key, value]) => value !== null || key === 'observed'),
  );
}

function mistyped(name: string, expected: string): TapeError {
  return new TapeError('bad-input', `${name} must be ${expected}`, { hint: 'See docs/format.md.' });
}
