import type { Frame } from '../wire/frame.ts';
import type { Json, JsonObject } from '../wire/json.ts';

/** The newest version of the file format, which docs/format.md describes. */
export const FORMAT = 1;

/** How a process was started. Files made by other tools may lack any of it. */
export interface Meta extends JsonObject {
  /** `codex` and its arguments. */
  cmd?: string[];
  env_extra?: Record<string, string>;
  cwd?: string;
  format?: number;
  /** The Codex version. */
  codex?: string;
  /** Node's name for the operating system, such as `linux`. */
  platform?: string;
  /** The name of the scenario that made the recording. */
  scenario?: string;
  /** What that scenario sets out to show. */
  claim?: string;
  /** The model script that it was made with: its path in the project, and a digest. With no script it is `{}`. */
  model?: { file?: string; digest?: string };
  /** What the files held that the command line gave Codex to read: a JSON object, or else a digest. */
  files?: Json[];
  /** Made with a real login and the real model. */
  live?: boolean;
  /** Made with the config and skills of a real home. */
  home?: boolean;
  /** Other names for placeholders such as `/workspace`, where the traffic holds that very text. */
  folders?: Record<string, string>;
  /** Texts of the model script that look private or like a placeholder, and stand for themselves. */
  verbatim?: string[];
}

/** Anything that is not a frame. A note that another tool wrote as a string reads as a `step`. */
export interface Note extends JsonObject {
  /** A heading for what follows. */
  step?: string;
  /** A line, without its ending, that is not a frame: a probe's output, a banner, a log line. */
  stdout?: string;
  stderr?: string;
  stdin?: string;
  /** Set when that line was not UTF-8. Each character is then one byte. */
  encoding?: 'latin1';
  exit?: number;
  signal?: string;
  /** What a scenario saw off the wire, such as a file on disk. It is compared like a frame. */
  observed?: Json;
}

interface Line {
  /** The line number in the file, from 1. It is 0 in a recording that has not been written. */
  line: number;
  /** Seconds since the process was spawned. */
  t?: number;
}

export interface MetaEntry extends Line {
  kind: 'meta';
  meta: Meta;
}

export interface NoteEntry extends Line {
  kind: 'note';
  note: Note;
}

export interface FrameEntry extends Line {
  /** Who sent it. */
  kind: 'client' | 'server';
  frame: Frame;
}

/** One line of a recording. */
export type Entry = MetaEntry | NoteEntry | FrameEntry;

/** One run of `codex`, from its `_meta` line to the next. */
export interface RecordedProcess {
  /** `{}` in a file that has no `_meta`. */
  meta: Meta;
  /** The line on which it starts. */
  line: number;
  entries: (NoteEntry | FrameEntry)[];
}

export interface Recording {
  path: string;
  processes: RecordedProcess[];
}

/** The keys that a server frame cannot have, because they mark the other kinds of line. */
export const RESERVED_KEYS = ['_meta', '_note', '_sent', '_t'];

export function isFrameEntry(entry: Entry): entry is FrameEntry {
  return entry.kind === 'client' || entry.kind === 'server';
}

/** Whether `run` or the API recorded it from a user's client. A scenario's command line and folders are not binding. */
export function isClientMade({ meta }: RecordedProcess): boolean {
  return meta.format !== undefined && meta.cmd !== undefined && meta.scenario === undefined;
}

export function toRecording(path: string, entries: Iterable<Entry>): Recording {
  const processes: RecordedProcess[] = [];
  for (const entry of entries) {
    const current = processes.at(-1);
    if (entry.kind === 'meta') processes.push({ meta: entry.meta, line: entry.line, entries: [] });
    else if (current) current.entries.push(entry);
    else processes.push({ meta: {}, line: entry.line, entries: [entry] });
  }
  return { path, processes };
}

export function entriesOf({ processes }: Recording): Entry[] {
  return processes.flatMap(({ meta, line, entries }): Entry[] => [
    { kind: 'meta', meta, line, t: 0 },
    ...entries,
  ]);
}
