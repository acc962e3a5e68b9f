import { existsSync, statSync } from 'node:fs';
import { messagesOf } from '../../conversation/conversation.ts';
import { codeOf } from '../../errors.ts';
import { isNoise } from '../../protocol/order.ts';
import { ticksPerSecond, volatilityOf } from '../../protocol/volatile.ts';
import type { Entry, RecordedProcess, Recording } from '../../recording/format.ts';
import { readRecording } from '../../recording/read.ts';
import { contentOf, writeRecording } from '../../recording/write.ts';
import { mapJson, stringifyJson, typeOf, type Json } from '../../wire/json.ts';
import type { Path } from '../../wire/path.ts';
import { followEarlier } from './follow.ts';
import { steadyTimes } from './steady.ts';

export type SaveStatus = 'new' | 'updated' | 'unchanged';

/**
 * Saves a redacted recording over its earlier version. If the two say the same, the file is not touched.
 * Otherwise only the lines that differ change.
 */
export async function saveRecording(file: string, recording: Recording): Promise<SaveStatus> {
  const existed = existsSync(file);
  // The real model's pace is worth keeping, and it never says the same twice.
  const isLive = recording.processes.some(({ meta }) => meta.live);
  const earlier = isLive ? [] : earlierProcesses(file);
  if (saysTheSame(earlier, recording)) return 'unchanged';

  const processes = recording.processes.map((process, index) =>
    isLive ? process : follow(earlier[index], steadyTimes(process)),
  );
  await writeRecording(file, { ...recording, processes });
  return existed ? 'updated' : 'new';
}

/** Whether `saveRecording` would leave the file as it is. */
export function isSaved(file: string, recording: Recording): boolean {
  return saysTheSame(earlierProcesses(file), recording);
}

function follow(earlier: RecordedProcess | undefined, fresh: RecordedProcess): RecordedProcess {
  return earlier ? followEarlier(earlier, fresh) : fresh;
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

/** Every line must be equal, but for jitter, races, the values that Codex makes up and how output was cut up. */
function saysTheSame(earlier: RecordedProcess[], { processes }: Recording): boolean {
  if (earlier.length === 0 || earlier.length !== processes.length) return false;
  return processes.every((process, index) => {
    const old = withoutOutputDeltas(earlier[index]!);
    const fresh = withoutOutputDeltas(steadyTimes(process));
    if (stringifyJson(old.meta) !== stringifyJson(fresh.meta)) return false;
    if (old.entries.length !== fresh.entries.length) return false;
    return followEarlier(old, fresh).entries.every((entry, at) => isSameLine(old.entries[at]!, entry));
  });
}

/** Whether and in which parts a command's output is streamed is chance. The completed item holds all of it. */
function withoutOutputDeltas(process: RecordedProcess): RecordedProcess {
  if (!process.entries.some((entry) => entry.kind === 'server' && isNoise(entry.frame))) return process;
  const dropped = new Set<Entry>(
    messagesOf(process).flatMap(({ entry, item }) => (isNoise(entry.frame) && item?.completed ? entry : [])),
  );
  return { ...process, entries: process.entries.filter((entry) => !dropped.has(entry)) };
}

function isSameLine(old: Entry, fresh: Entry): boolean {
  const [one, other] = [old, fresh].map((entry) => stringifyJson(contentOf(entry)));
  return old.t === fresh.t && (one === other || withoutMadeUp(old) === withoutMadeUp(fresh));
}

function withoutMadeUp(entry: Entry): string {
  return stringifyJson(
    entry.kind === 'server' ? mapJson(entry.frame, { leaf: comparedPart }) : contentOf(entry),
  );
}

/** Of a value that Codex makes up, only the type or the unit counts. The host's values hold the version. */
function comparedPart(value: Json, path: Path): Json {
  const volatility = volatilityOf(path) ?? 'host';
  if (volatility === 'clock' && typeof value === 'number') return ticksPerSecond(value);
  return volatility === 'host' ? value : typeOf(value);
}
