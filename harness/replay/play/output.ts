import { constants } from 'node:os';
import { INVALID_REQUEST } from '../../protocol/client-traffic.ts';
import type { Note } from '../../recording/format.ts';
import type { Exit } from '../../wire/connection.ts';
import type { Frame, RequestId } from '../../wire/frame.ts';
import { stringifyJson } from '../../wire/json.ts';

/** One thing for a session to do. `gap` is the recorded time before it, in seconds. */
export type Output =
  | FrameOutput
  | { kind: 'bytes'; stream: 'stdout' | 'stderr'; bytes: Buffer; gap?: number }
  | { kind: 'pause'; ms: number }
  | { kind: 'exit'; exit: Exit; gap?: number };

export interface FrameOutput {
  kind: 'frame';
  frame: Frame;
  /** The frame as JSON, without a line ending. */
  text: string;
  /** Where it is in the recording, unless it was made up. */
  line?: number;
  gap?: number;
}

export function frameOutput(frame: Frame): FrameOutput {
  return { kind: 'frame', frame, text: stringifyJson(frame) };
}

export function bytesOutput(stream: 'stdout' | 'stderr', content: string | Buffer): Output {
  return { kind: 'bytes', stream, bytes: Buffer.from(content) };
}

/** What a note about the server's output or exit stands for. */
export function noteOutputs(note: Note, gap: number, rewrite: (text: string) => string): Output[] {
  const outputs = (['stdout', 'stderr'] as const).flatMap((stream): Output[] => {
    const text = note[stream];
    if (typeof text !== 'string') return [];
    return [
      bytesOutput(
        stream,
        note.encoding === 'latin1' ? Buffer.from(`${text}\n`, 'latin1') : `${rewrite(text)}\n`,
      ),
    ];
  });
  if (typeof note.exit === 'number' && note.exit !== 0)
    outputs.push({ kind: 'exit', exit: { exit: note.exit } });
  if (typeof note.signal === 'string' && Object.hasOwn(constants.signals, note.signal))
    outputs.push({ kind: 'exit', exit: { signal: note.signal } });
  return outputs.map((output, index) => (index === 0 ? { ...output, gap } : output));
}

export function errorFor(id: RequestId | undefined, message: string, code = INVALID_REQUEST): Output {
  return frameOutput({ error: { code, message }, id });
}
