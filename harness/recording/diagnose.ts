import { TapeError } from '../errors.ts';
import type { JsonObject } from '../wire/json.ts';
import { findSyntaxProblem } from '../wire/json-positions.ts';

const ONE_A_LINE = 'A recording holds one JSON object a line: see docs/format.md.';
const MAKE_ONE = 'Make a recording with: codex-tape run FILE -- COMMAND';

const SIGNS: [sign: RegExp, cause: string, hint: string][] = [
  [
    /^(?:<{7}|={7}|>{7}|\|{7})/,
    'this is a merge conflict marker',
    'Take one side whole, or record the file again.',
  ],
  [
    /^version https:\/\/git-lfs/,
    'this is a Git LFS pointer, not the recording',
    'Fetch the file with: git lfs pull',
  ],
  [/^\{$/, 'this object is spread over several lines', 'Put each object on one line, as `jq -c .` does.'],
  [/^\[(?:$|\s*\{)/, 'this is a JSON array', "Put each element on a line of its own, as `jq -c '.[]'` does."],
  [/^[^{]/, 'this line is not a JSON object', ONE_A_LINE],
];

/** What is wrong with a line that is not a JSON object. It never quotes the line, which may hold a secret. */
export function explainUnparsable(text: string): TapeError {
  const known = SIGNS.find(([sign]) => sign.test(text));
  if (known) return bad(known[1], known[2]);
  const { cause, offset, isCutOff } = findSyntaxProblem(text);
  return isCutOff
    ? bad(
        'this line is cut off',
        'Its writer may have been stopped. Delete the line, or record the file again.',
      )
    : bad(`this line is not valid JSON: ${cause} at column ${offset + 1}`, ONE_A_LINE);
}

/** Recognises the other JSON Lines that Codex writes, and a file that does not start with a frame. */
export function explainForeign(object: JsonObject, isFirst: boolean): TapeError | undefined {
  if ('_meta' in object || '_note' in object || '_sent' in object) return undefined;
  if ('method' in object || 'result' in object || ('error' in object && 'id' in object)) return undefined;
  const { type } = object;
  if (typeof type === 'string' && 'payload' in object) {
    return bad('this is a Codex rollout log, not a recording of `codex app-server`', MAKE_ONE);
  }
  if (typeof type === 'string' && /^(?:thread|turn|item)\./.test(type)) {
    return bad('this is output of `codex exec --json`, not a recording of `codex app-server`', MAKE_ONE);
  }
  return isFirst
    ? bad('this is not a recording: it starts with no _meta, _note, _sent or JSON-RPC frame', ONE_A_LINE)
    : undefined;
}

function bad(cause: string, hint: string): TapeError {
  return new TapeError('bad-input', cause, { hint });
}
