import { StringDecoder } from 'node:string_decoder';
import type { Message } from '../../conversation/model.ts';
import { Tracker } from '../../conversation/tracker.ts';
import { deltaOf, type Delta } from '../../protocol/deltas.ts';
import { patchOf } from '../../protocol/patches.ts';
import { isFailure, summaryOf } from '../../protocol/summary.ts';
import type { FrameEntry, NoteEntry } from '../../recording/format.ts';
import type { SourceLine } from '../../recording/read.ts';
import { noteRow, processRow } from './notes.ts';
import { Numbering } from './numbering.ts';
import { sizeOfPatch } from './patch.ts';
import type { Row } from './row.ts';

/** The rows of a recording. Each comes as soon as it is complete, so a large file need not fit in memory. */
export function* rowsOf(
  lines: Iterable<Pick<SourceLine, 'entry' | 'text'>>,
  { withSources = false } = {},
): Generator<Row> {
  const numbering = new Numbering();
  let process = new ProcessRows(numbering);
  let processes = 0;
  for (const { entry, text } of lines) {
    if (entry.kind === 'meta') {
      yield* process.end();
      process = new ProcessRows(numbering);
    }
    const row = entry.kind === 'meta' ? process.hold(processRow(entry, ++processes)) : process.add(entry);
    if (withSources) row.sources.push({ line: entry.line, json: text });
    if (process.isSettled) yield* process.take();
  }
  yield* process.end();
}

/** A sub-agent's first frames come before the one that names its parent. This many rows wait for that one. */
const ROWS_UNTIL_PARENT = 100;

class ProcessRows {
  readonly #tracker = new Tracker({ forgets: true });
  readonly #numbering: Numbering;
  #held: { row: Row; message: Message | undefined }[] = [];
  #minHeld = 0;
  readonly #unanswered = new Map<Message, Row>();
  /** The runs of deltas that may still grow. Streams that interleave each get their own. */
  readonly #runs = new Map<string, Row>();
  /** A character may be split over two deltas, and another frame may come between them. */
  readonly #decoders = new Map<string, StringDecoder>();

  constructor(numbering: Numbering) {
    this.#numbering = numbering;
  }

  get isSettled(): boolean {
    return this.#unanswered.size === 0 && this.#runs.size === 0 && this.#held.length >= this.#minHeld;
  }

  /** Gives the row that shows the entry: a new one, or an earlier one that it joins. */
  add(entry: FrameEntry | NoteEntry): Row {
    if (entry.kind === 'note') {
      this.#runs.clear();
      return this.hold(noteRow(entry));
    }
    const { threads } = this.#tracker;
    const threadsBefore = threads.size;
    const message = this.#tracker.addEntry(entry);
    if (threads.size > threadsBefore && !message.opened)
      this.#minHeld = this.#held.length + ROWS_UNTIL_PARENT;
    const delta = message.kind === 'notification' ? deltaOf(entry.frame) : undefined;
    if (delta) return this.#addDelta(message, delta);
    if (this.#runs.size > 0) this.#runs.clear();
    return message.request ? this.#addResponse(message, message.request) : this.#addFrame(message);
  }

  hold(row: Row, message?: Message): Row {
    this.#held.push({ row, message });
    return row;
  }

  /** Threads and turns are read only now, because later frames may have told more about them. */
  take(): Row[] {
    this.#minHeld = 0;
    return this.#held.splice(0).map(({ row, message }) => {
      if (message?.thread) row.thread = this.#numbering.thread(message.turn?.thread ?? message.thread);
      if (message?.turn) row.turn = this.#numbering.turn(message.turn);
      return row;
    });
  }

  end(): Row[] {
    for (const row of this.#unanswered.values()) row.reply = { line: 0, text: 'no response', tone: 'error' };
    return this.take();
  }

  #addResponse({ entry: { frame, line, t }, method }: Message, request: Message): Row {
    const row = this.#unanswered.get(request)!;
    this.#unanswered.delete(request);
    row.reply = { line, t, text: summaryOf(frame, method), tone: isFailure(frame) ? 'error' : undefined };
    return row;
  }

  #addFrame(message: Message): Row {
    const { entry, kind, method, role } = message;
    const row = this.#frameRow(message, summaryOf(entry.frame, method));
    if (kind === 'response') row.text = `(to no open request) ${row.text}`;
    if (kind === 'request') this.#unanswered.set(message, row);
    if (kind === 'request' && entry.kind === 'server') row.tone = 'approval';
    else if (isFailure(entry.frame)) row.tone = 'error';
    const diff = patchOf(entry.frame);
    if (diff !== undefined) {
      row.patch = { diff, isNew: role === 'item-started' };
      row.text = `${row.text} ${sizeOfPatch(diff)}`.trimStart();
    }
    return row;
  }

  #addDelta(message: Message, { owner, channel, field, text }: Delta): Row {
    const stream = `${owner} ${channel}`;
    let row = this.#runs.get(stream);
    if (!row) this.#runs.set(stream, (row = this.#frameRow(message, '')));
    row.text += field === 'deltaBase64' ? this.#decode(stream, text) : text;
    row.deltas = (row.deltas ?? 0) + 1;
    return row;
  }

  #decode(stream: string, base64: string): string {
    let decoder = this.#decoders.get(stream);
    if (!decoder) this.#decoders.set(stream, (decoder = new StringDecoder()));
    return decoder.write(Buffer.from(base64, 'base64'));
  }

  #frameRow(message: Message, text: string): Row {
    const { kind, line, t } = message.entry;
    const { method } = message;
    return this.hold(
      { kind, line, t, method, text, thread: undefined, turn: undefined, sources: [] },
      message,
    );
  }
}
