import { existsSync, statSync } from 'node:fs';
import { messagesOf } from '../../conversation/conversation.ts';
import { codeOf } from '../../errors.ts';
import { isNoise } from '../../protocol/order.ts';
import type { Entry, RecordedProcess, Recording } from '../../recording/format.ts';
import { readRecording } from '../../recording/read.ts';
import { writeRecording } from '../../recording/write.ts';
import { withEarlierValues } from './earlier-values.ts';
import { followEarlier, isEqualWhenWritten, saysTheSame } from './follow.ts';
import { steadyTimes } from './steady.ts';

export type SaveStatus = 'new' | 'updated' | 'unchanged';

/**
 * Saves a redacted recording over its earlier version. If the two say the same, the file is not touched.
 * Otherwise only the lines that differ change.
 */
export async function saveRecording(file: string, recording: Recording): Promise<SaveStatus> {
  const status = existsSync(file) ? 'updated' : 'new';
  // The real model's pace is worth keeping, and it never says the same twice.
  const processes = recording.processes.some(({ meta }) => meta.live)
    ? recording.processes
    : update(file, recording);
  if (!processes) return 'unchanged';
  await writeRecording(file, { ...recording, processes });
  return status;
}

/** Whether `saveRecording` would leave the file as it is. */
export function isSaved(file: string, recording: Recording): boolean {
  return update(file, recording) === undefined;
}

/** The processes to write, or `undefined` if the file says the same already. */
function update(file: string, { processes }: Recording): RecordedProcess[] | undefined {
  const earlier = earlierProcesses(file);
  const fresh = withEarlierValues(earlier, processes.map(steadyTimes));
  const isSame = earlier.length > 0 && earlier.length === fresh.length;
  if (isSame && fresh.every((process, index) => isSameProcess(earlier[index]!, process))) return undefined;
  return fresh.map((process, index) => (earlier[index] ? followEarlier(earlier[index], process) : process));
}

function earlierProcesses(file: string): RecordedProcess[] {
  try {
    return existsSync(file) && statSync(file).isFile() ? readRecording(file).processes : [];
  } catch (error) {
    // Recording again is how a damaged file gets mended.
    if (codeOf(error) === 'bad-input') return [];
    throw error;
  }
}

/** Every line must be equal, but for jitter, races and the values that Codex makes up. */
function isSameProcess(earlier: RecordedProcess, fresh: RecordedProcess): boolean {
  const [old, now] = [withoutChanceLines(earlier), withoutChanceLines(fresh)];
  if (!isEqualWhenWritten(old.meta, now.meta) || old.entries.length !== now.entries.length) return false;
  return followEarlier(old, now).entries.every(
    (entry, at) => entry.t === old.entries[at]!.t && saysTheSame(entry, old.entries[at]!),
  );
}

/**
 * Whether and in which parts a command's output is streamed is chance, and its completed item holds all of it.
 * So are the places of the notes that say how the frames of two servers took turns.
 */
function withoutChanceLines(process: RecordedProcess): RecordedProcess {
  const hasDeltas = process.entries.some((entry) => entry.kind === 'server' && isNoise(entry.frame));
  const deltas = new Set<Entry>(
    hasDeltas
      ? messagesOf(process).flatMap(({ entry, item }) =>
          isNoise(entry.frame) && item?.completed ? entry : [],
        )
      : [],
  );
  const isChance = (entry: Entry) => deltas.has(entry) || (entry.kind === 'note' && 'sequence' in entry.note);
  return { ...process, entries: process.entries.filter((entry) => !isChance(entry)) };
}
