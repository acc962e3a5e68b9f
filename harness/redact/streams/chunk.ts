import { deltaOf } from '../../protocol/deltas.ts';
import { isObject, type JsonObject } from '../../wire/json.ts';
import { decodeBase64 } from '../spellings.ts';

/** A string on a line that continues one on earlier lines: a delta, or a line of output in a note. */
export interface Chunk {
  owner: string;
  channel: string;
  path: [string, string];
  text: string;
  /** Turns the rewritten text back into the string on the line. */
  encode(text: string): string;
}

/** The owner of all output in notes. */
export const NOTES = 'notes';
const OUTPUTS = ['stderr', 'stdout', 'stdin'];

export function chunkOf(line: JsonObject): Chunk | undefined {
  const { _note } = line;
  if (isObject(_note)) {
    const channel = OUTPUTS.find((key) => typeof _note[key] === 'string');
    if (!channel) return undefined;
    return {
      owner: NOTES,
      channel,
      path: ['_note', channel],
      text: `${_note[channel] as string}\n`,
      encode: toLine,
    };
  }
  const delta = deltaOf(line);
  if (!delta) return undefined;
  const { owner, channel, field, text } = delta;
  // A chunk of bytes may end inside a character, so it is read one character a byte.
  const bytes = field === 'deltaBase64' ? decodeBase64(text)?.toString('latin1') : undefined;
  return { owner, channel, path: ['params', field], text: bytes ?? text, encode: bytes ? toBase64 : String };
}

/** The line with its chunk rewritten. */
export function withChunk(line: JsonObject, chunk: Chunk, text: string): JsonObject {
  const [outer, inner] = chunk.path;
  return { ...line, [outer]: { ...(line[outer] as JsonObject), [inner]: chunk.encode(text) } };
}

const toLine = (text: string) => (text.endsWith('\n') ? text.slice(0, -1) : text);
const toBase64 = (text: string) => Buffer.from(text, 'latin1').toString('base64');
