import { TapeError } from '../errors.ts';
import { kindOf } from '../wire/frame.ts';
import { valueAt, type JsonObject } from '../wire/json.ts';
import { findSyntaxProblem } from '../wire/json-positions.ts';

const ONE_A_LINE = 'A recording holds one JSON object a line: see docs/format.md.';
const MAKE_ONE = 'Make a recording with: codex-tape run FILE -- COMMAND';

const IMPORT = "Convert another tool's capture with: codex-tape import FILE --out PATH";

const ROLLOUT_TYPES = new Set(['session_meta', 'turn_context', 'response_item', 'event_msg', 'compacted']);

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
  [/^\{$/, 'this object is spread over several lines', IMPORT],
  [/^\[(?:$|\s*\{)/, 'this is a JSON array', IMPORT],
  [/^[^{]/, 'this line is not a JSON object', `${ONE_A_LINE}\n${IMPORT}`],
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

/** Recognises other tools' captures and Codex's own logs, and a file that does not start with a frame. */
export function explainForeign(object: JsonObject, isFirst: boolean): TapeError | undefined {
  if ('_meta' in object || '_note' in object || '_sent' in object) return undefined;
  if ('dir' in object || 'direction' in object || (isFirst && isClientRequest(object))) {
    return bad("this is another tool's capture, not a recording", IMPORT);
  }
  if ('method' in object || 'result' in object || ('error' in object && 'id' in object)) return undefined;
  const cause = 'this is not a recording: it starts with no _meta, _note, _sent or JSON-RPC frame';
  return explainOtherLog(object) ?? (isFirst ? bad(cause, IMPORT) : undefined);
}

/** The server's requests all have params, and only the client's handshake has `clientInfo` among them. */
function isClientRequest(frame: JsonObject): boolean {
  return kindOf(frame) === 'request' && (!frame.params || valueAt(frame.params, 'clientInfo') !== undefined);
}

/** Recognises a line of the other JSON Lines that Codex writes. They hold no frames to import. */
export function explainOtherLog(object: JsonObject): TapeError | undefined {
  const { type } = object;
  if (typeof type !== 'string') return undefined;
  if (ROLLOUT_TYPES.has(type) && 'payload' in object) {
    return bad('this is a Codex rollout log, not a recording of `codex app-server`', MAKE_ONE);
  }
  return /^(?:thread|turn|item)\./.test(type)
    ? bad('this is output of `codex exec --json`, not a recording of `codex app-server`', MAKE_ONE)
    : undefined;
}

function bad(cause: string, hint: string): TapeError {
  return new TapeError('bad-input', cause, { hint });
}
