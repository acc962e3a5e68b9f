import { TapeError } from '../errors.ts';
import { readText } from '../files.ts';
import { explainUnparsable } from '../recording/diagnose.ts';
import { findSyntaxProblem, lineAt } from '../wire/json-positions.ts';
import { parseJson, type Json } from '../wire/json.ts';

/** An entry of a log, or a whole JSON document. A line of plain text has no value. */
export interface CapturedValue {
  line: number;
  value?: Json;
  /** What a log prints before the JSON, such as `-->` or `[stdin]`. */
  prefix?: string;
}

const COMMENT = /^(?:#|\/\/)/;
const OPENS_JSON = /^(?:\{|\[\s*(?:$|[{["]))/;
/** In indented documents that follow each other, only the outermost brackets stand in the first column. */
const BETWEEN_DOCUMENTS = /(?<=\n[}\]]\r?\n)(?=\s*[{[])/;
/** A line, or an indented object that opens at the end of one. */
const LOG_ENTRY = /(?:\S[^\n]*\{\r?\n(?:[ \t][^\n]*\n)+(?=\}))?[^\n]*\n?/g;
const OPENS_OBJECT = /\{\s*"/;
export const OPENS_FRAME = /^\s*\{\s*"(?:jsonrpc|id|method|params|result|error)"/;

/** The JSON in a file that has one value a line, or indented documents. */
export function readValues(file: string): CapturedValue[] {
  const text = readText(file);
  const lines = text.split('\n').map((line) => line.trim());
  const first = lines.findIndex((line) => line !== '' && !COMMENT.test(line));
  const opening = lines[first] ?? '';
  const isIndented = OPENS_JSON.test(opening) && tryParse(opening) === undefined;
  if (isIndented)
    return documentsIn(file, lines.slice(0, first).fill('').concat(text.split('\n').slice(first)).join('\n'));
  let line = 1;
  return text.match(LOG_ENTRY)!.flatMap((entry) => {
    const start = line;
    line += lineAt(entry, entry.length) - 1;
    return entry.trim() === '' ? [] : valueOfEntry(file, start, entry.trim());
  });
}

function documentsIn(file: string, text: string): CapturedValue[] {
  let line = 1;
  return text.split(BETWEEN_DOCUMENTS).map((document) => {
    const start = line;
    line += lineAt(document, document.length) - 1;
    return {
      line: start,
      value: parseOrThrow(document, file, start, () => explainDocument(document, file, start)),
    };
  });
}

function explainDocument(document: string, file: string, start: number): TapeError {
  const { cause, offset } = findSyntaxProblem(document);
  return new TapeError('bad-input', `this is not valid JSON: ${cause}`, {
    file,
    line: start + lineAt(document, offset) - 1,
    hint: 'Mend the file, or delete the part that is cut off.',
  });
}

function valueOfEntry(file: string, line: number, content: string): CapturedValue {
  if (COMMENT.test(content)) return { line };
  // A merge conflict holds the frames of two captures, which must not be joined.
  if (OPENS_JSON.test(content) || content.startsWith('<<<<<<< ')) {
    return {
      line,
      value: parseOrThrow(content, file, line, () => located(explainUnparsable(content), file, line)),
    };
  }
  const start = content.search(OPENS_OBJECT);
  const list = content.startsWith('[') ? tryParse(content) : undefined;
  if (list || start === -1) return { line, value: list };
  // A log may print more after the frame, such as its size or the end of a colour.
  const value = tryParse(content.slice(start, content.lastIndexOf('}') + 1));
  const rest = content.slice(start);
  if (!value && OPENS_FRAME.test(rest)) throw located(explainUnparsable(rest), file, line);
  return { line, value, prefix: content.slice(0, start) };
}

function parseOrThrow(text: string, file: string, line: number, explain: () => TapeError): Json {
  try {
    return parseJson(text);
  } catch (error) {
    throw error instanceof TapeError ? located(error, file, line) : explain();
  }
}

function located({ code, message, hint }: TapeError, file: string, line: number): TapeError {
  return new TapeError(code, message, { file, line, hint });
}

export function tryParse(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
