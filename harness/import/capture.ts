import { closest } from 'fastest-levenshtein';
import { Tracker } from '../conversation/tracker.ts';
import { TapeError } from '../errors.ts';
import { announcedVersionOf } from '../protocol/senders.ts';
import { explainOtherLog } from '../recording/diagnose.ts';
import { FORMAT, type RecordedProcess } from '../recording/format.ts';
import { readRecording } from '../recording/read.ts';
import { versionOf } from '../recording/version.ts';
import { isObject } from '../wire/json.ts';
import { timesOf } from './clock.ts';
import { direct, type DirectedFrame, type Side } from './direction.ts';
import { framesIn, holdsCutFrame } from './frames.ts';
import { interleave } from './interleave.ts';
import { readValues, type CapturedValue } from './values.ts';

/** What one capture held. It is not redacted yet. */
export interface Capture {
  /** One file, or one for each direction with the server's first. */
  files: string[];
  processes: RecordedProcess[];
  /** The lines that hold no frame. */
  skipped: { file: string; lines: number[] }[];
}

interface CaptureFile {
  file: string;
  frames: DirectedFrame[];
  skippedLines: number[];
}

/** Reads other tools' captures. A file of client frames alone joins the file of server frames with the closest name. */
export function readCaptures(files: string[]): Capture[] {
  const read = files.map(readFile);
  const holdingOnly = (side: Side) =>
    read
      .filter((file) => 'frames' in file)
      .filter(({ frames }) => frames.every((frame) => frame.side === side));
  const servers = new Map(holdingOnly('server').map((server) => [server.file, server]));
  const clients = holdingOnly('client');
  const clientOf = new Map<CaptureFile | undefined, CaptureFile>();
  for (const client of clients) {
    if (servers.size === 0) {
      throw new TapeError('bad-input', "this file holds only the client's frames", {
        file: client.file,
        hint: "Name the file with the server's frames as well.",
      });
    }
    const name = closest(client.file, [...servers.keys()]);
    clientOf.set(servers.get(name), client);
    servers.delete(name);
  }
  return read.flatMap((file) => {
    if ('processes' in file) return file;
    if (clients.includes(file)) return [];
    const client = clientOf.get(file);
    return client
      ? toCapture([file, client], interleave(client.frames, file.frames))
      : toCapture([file], inWireOrder(file.frames));
  });
}

function readFile(file: string): CaptureFile | Capture {
  const values = readValues(file);
  if (
    values.some(({ value }) => isObject(value) && ('_sent' in value || '_note' in value || '_meta' in value))
  ) {
    return { files: [file], processes: readRecording(file).processes, skipped: [] };
  }
  const found = values.map(framesIn);
  const skipped = values.filter((_, index) => found[index]!.length === 0);
  const cut = skipped.find(({ value }) => holdsCutFrame(value));
  if (cut) {
    throw new TapeError('bad-input', 'the frame in this line is cut off', {
      file,
      line: cut.line,
      hint: 'Capture whole lines, and not each read of the pipe.',
    });
  }
  const frames = direct(found.flat());
  if (frames.length === 0) throw explainEmpty(file, values);
  return { file, frames, skippedLines: skipped.map(({ line }) => line) };
}

function explainEmpty(file: string, values: CapturedValue[]): TapeError {
  const first = values.find(({ value }) => value !== undefined)?.value;
  const { message, hint } = (isObject(first) ? explainOtherLog(first) : undefined) ?? {
    message: 'this file holds no JSON-RPC frame',
    hint: 'A frame is an object with a method, or with an id and a result or error: see docs/import.md.',
  };
  return new TapeError('bad-input', message, { file, hint });
}

/** A document may hold a list for each direction. */
function inWireOrder(frames: DirectedFrame[]): DirectedFrame[] {
  const changes = frames.filter(({ side }, index) => index > 0 && side !== frames[index - 1]!.side).length;
  const of = (side: Side) => frames.filter((frame) => frame.side === side);
  return changes === 1 ? interleave(of('client'), of('server')) : frames;
}

function toCapture(sources: CaptureFile[], frames: DirectedFrame[]): Capture {
  return {
    files: sources.map(({ file }) => file),
    processes: byProcess(frames).map(toProcess),
    skipped: sources.map(({ file, skippedLines }) => ({ file, lines: skippedLines })),
  };
}

/** Each handshake starts a process, unless the server refused it as a second one on the same connection. */
function byProcess(frames: DirectedFrame[]): DirectedFrame[][] {
  const tracker = new Tracker({ forgets: true });
  const starts = frames
    .map(({ side, frame }) => tracker.add(side, frame))
    .flatMap(({ kind, role, response }, index) =>
      kind === 'request' && role === 'handshake' && !response?.entry.frame.error ? index : [],
    )
    .slice(1);
  return [0, ...starts].map((start, index) => frames.slice(start, starts[index]));
}

function toProcess(frames: DirectedFrame[]): RecordedProcess {
  const times = timesOf(frames);
  const entries = frames.map(({ side, frame }, index) => {
    const t = times && Math.max(0, Math.round((times[index]! - times[0]!) * 1000) / 1000);
    return { kind: side, frame, t, line: 0 };
  });
  const process = { meta: {}, line: 0, entries };
  const codex =
    versionOf({ path: '', processes: [process] }) ??
    frames.map(({ frame }) => announcedVersionOf(frame)).find(Boolean);
  return { ...process, meta: { format: FORMAT, ...(codex && { codex }) } };
}
