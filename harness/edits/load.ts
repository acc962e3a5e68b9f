import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { readJsonSync, type Parsed } from '../config/parse.ts';
import { suggest } from '../config/validate.ts';
import { messageOf, TapeError } from '../errors.ts';
import { kindOf } from '../wire/frame.ts';
import { isObject, parseJson, stringifyJson, type Json, type JsonObject } from '../wire/json.ts';
import { formatPath, type Path } from '../wire/path.ts';
import { PROCESS_KEYS, type Edit } from './edit.ts';

// These checks are written out because every steered test runs them, and zod takes longer to load than such a test.

type Check = [fits: (value: Json) => boolean, expected: string];

const NAME: Check = [(value) => typeof value === 'string' && value !== '', 'a text that is not empty'];
const TEXT: Check = [(value) => typeof value === 'string', 'a text'];
const FLAG: Check = [(value) => typeof value === 'boolean', 'true or false'];
const OBJECT: Check = [isObject, 'an object'];
const LIST: Check = [Array.isArray, 'a list'];

const EDIT_FIELDS: Record<keyof Edit, Check> = {
  at: [(value) => typeof value === 'string' && /^\S+$/.test(value), 'a method, such as "turn/completed"'],
  where: OBJECT,
  nth: [(value) => isBetween(value, 1, Infinity), 'a whole number from 1'],
  merge: OBJECT,
  error: [isObject, 'an object with "code" and "message"'],
  drop: FLAG,
  before: LIST,
  after: LIST,
  hold: NAME,
  invalid: FLAG,
};

const ERROR_FIELDS: Record<string, Check> = {
  code: [Number.isInteger, 'a whole number'],
  message: TEXT,
  data: [() => true, 'anything'],
};

/** The other signals stop a process, or leave it running. */
const ENDING_SIGNALS = Object.keys(constants.signals).filter(
  (name) => !/^SIG(?:CHLD|CONT|INFO|STOP|TSTP|TTIN|TTOU|URG|WINCH)$/.test(name),
);

const PROCESS_FIELDS: Record<string, Check> = {
  stdout: TEXT,
  stderr: TEXT,
  exit: [(value) => isBetween(value, 0, 255), 'a whole number from 0 to 255'],
  signal: [
    (value) => ENDING_SIGNALS.includes(value as string),
    'a signal that ends a process, such as "SIGKILL"',
  ],
};

const ACTIONS = ['merge', 'error', 'drop', 'before', 'after', 'hold'];
/** An edit can do only one of these to a frame. */
const EXCLUSIVE_ACTIONS = ['merge', 'error', 'drop'];

/** Reads edits from a JSON file, or checks a list of them. The result is plain data of its own. */
export function loadEdits(source: unknown): Edit[] {
  const parsed = typeof source === 'string' ? readJsonSync(source) : { value: copyOf(source) };
  new EditChecker(parsed).checkAll(parsed.value as Json);
  return parsed.value as Edit[];
}

/** The file `NAME.edits.json` beside the tape `NAME.jsonl`, if there is one. */
export function editsFileBeside(tape: string): string | undefined {
  const file = `${tape.replace(/\.(?:jsonl|ndjson)$/, '')}.edits.json`;
  return existsSync(file) ? file : undefined;
}

function copyOf(value: unknown): Json {
  try {
    return parseJson(stringifyJson([value as Json]).slice(1, -1));
  } catch (error) {
    throw new TapeError('bad-input', `the edits cannot be written as JSON: ${messageOf(error)}`);
  }
}

class EditChecker {
  readonly #source: Partial<Parsed>;

  constructor(source: Partial<Parsed>) {
    this.#source = source;
  }

  checkAll(edits: Json): void {
    if (!Array.isArray(edits)) this.#fail([], 'must be a list', 'Put [ and ] around the edits.');
    for (const [index, edit] of edits.entries()) this.#checkEdit(edit, [index]);
  }

  #checkEdit(edit: Json, path: Path): void {
    this.#checkFields(edit, path, EDIT_FIELDS, ['at']);
    const actions = ACTIONS.filter((action) => edit[action]);
    if (actions.length === 0) this.#fail(path, 'changes nothing', `Add one of: ${ACTIONS.join(', ')}.`);
    const [one, other] = actions.filter((action) => EXCLUSIVE_ACTIONS.includes(action));
    if (other) this.#fail([...path, other], `cannot go together with ${one}`, 'Remove one of the two.');
    if (edit.error && !edit.invalid)
      this.#checkFields(edit.error, [...path, 'error'], ERROR_FIELDS, ['code', 'message']);
    for (const key of ['before', 'after']) {
      for (const [index, addition] of ((edit[key] ?? []) as Json[]).entries())
        this.#checkAddition(addition, [...path, key, index], edit.invalid === true);
    }
  }

  #checkAddition(addition: Json, path: Path, mayBeInvalid: boolean): void {
    const hint =
      'Write a frame such as {"method", "params"}, or {"stdout"}, {"stderr"}, {"exit"} or {"signal"}.';
    if (!isObject(addition)) this.#fail(path, 'must be an object', hint);
    if (PROCESS_KEYS.some((key) => key in addition)) {
      this.#checkFields(addition, path, PROCESS_FIELDS, []);
      if (Object.keys(addition).length > 1)
        this.#fail(path, 'must have one key only', 'Give each its own object in the list.');
    } else if (kindOf(addition) === 'other' && typeof addition.type !== 'string' && !mayBeInvalid) {
      this.#fail(path, 'is not a frame', `${hint} To send it as it is, add "invalid": true to the edit.`);
    }
  }

  #checkFields(
    value: Json,
    path: Path,
    fields: Record<string, Check>,
    required: string[],
  ): asserts value is JsonObject {
    if (!isObject(value)) this.#fail(path, 'must be an object');
    for (const [key, item] of Object.entries(value)) {
      if (!Object.hasOwn(fields, key))
        this.#fail([...path, key], 'is an unknown key', suggest(key, Object.keys(fields)));
      const [fits, expected] = fields[key]!;
      if (!fits(item!)) this.#fail([...path, key], `must be ${expected}`);
    }
    const missing = required.find((key) => !(key in value));
    if (missing) this.#fail([...path, missing], 'is missing', `Add ${fields[missing]![1]}.`);
  }

  #fail(path: Path, problem: string, hint?: string): never {
    const { file, lineOf } = this.#source;
    const message = `${formatPath(['edits', ...path])} ${problem}`;
    throw new TapeError('bad-input', message, { file, line: lineOf?.(path), hint });
  }
}

function isBetween(value: Json, least: number, most: number): boolean {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}
