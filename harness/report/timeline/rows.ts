import { stripVTControlCharacters } from 'node:util';
import { deltaOf, type Delta } from '../../protocol/deltas.ts';
import { summaryOf, isFailure } from '../../protocol/summary.ts';
import { threadIdOf, turnIdOf } from '../../protocol/ids.ts';
import {
  isFrameEntry,
  type Entry,
  type FrameEntry,
  type MetaEntry,
  type NoteEntry,
} from '../../recording/format.ts';
import type { SourceLine } from '../../recording/read.ts';
import { idOf, kindOf, methodOf, type Frame } from '../../wire/frame.ts';
import { stringifyJson, type Json } from '../../wire/json.ts';
import type { Numbered, Row } from './row.ts';

/** The rows of a recording. Each comes as soon as it is complete, so a large file need not fit in memory. */
export function* rowsOf(lines: Iterable<SourceLine>, { withSources = false } = {}): Generator<Row> {
  const timeline = new Timeline();
  for (const { entry, text } of lines) {
    if (entry.kind === 'meta') yield* timeline.endProcess();
    const row = timeline.add(entry);
    if (withSources) row.sources.push({ line: entry.line, json: text });
    if (timeline.isSettled) yield* timeline.take();
  }
  yield* timeline.endProcess();
}

class Timeline {
  #held: Row[] = [];
  #processes = 0;
  /** Requests by their side and id, oldest first. */
  readonly #unanswered = new Map<string, Row[]>();
  /** The runs of deltas that may still grow. Streams that interleave each get their own. */
  readonly #runs = new Map<string, Row>();
  readonly #threads = new Map<string, { thread: Numbered; turns: Map<string, Numbered> }>();

  get isSettled(): boolean {
    return this.#unanswered.size === 0 && this.#runs.size === 0;
  }

  /** Gives the row that shows the entry: a new one, or an earlier one that it joins. */
  add(entry: Entry): Row {
    if (isFrameEntry(entry)) return this.#addFrame(entry);
    this.#runs.clear();
    return this.#hold(entry.kind === 'meta' ? processRow(entry, ++this.#processes) : noteRow(entry));
  }

  take(): Row[] {
    return this.#held.splice(0);
  }

  endProcess(): Row[] {
    for (const row of [...this.#unanswered.values()].flat())
      row.reply = { line: 0, text: 'no response', tone: 'error' };
    this.#unanswered.clear();
    this.#runs.clear();
    return this.take();
  }

  #addFrame(entry: FrameEntry): Row {
    const { frame, line, t } = entry;
    const kind = kindOf(frame);
    const delta = kind === 'notification' ? deltaOf(frame) : undefined;
    if (delta) return this.#addDelta(entry, methodOf(frame) ?? '', delta);
    if (this.#runs.size > 0) this.#runs.clear();

    const asked = kind === 'response' ? this.#takeRequest(entry) : undefined;
    const method = asked?.method ?? methodOf(frame) ?? '';
    const text = summaryOf(frame, method);
    const tone = isFailure(frame) ? 'error' : undefined;
    if (asked) {
      asked.reply = { line, t, text, tone };
      return this.#place(asked, frame);
    }
    const row = this.#frameRow(entry, method, kind === 'response' ? `(to no open request) ${text}` : text);
    row.tone = kind === 'request' && entry.kind === 'server' ? 'approval' : tone;
    if (kind === 'request') {
      const key = requestKey(entry.kind, frame);
      const waiting = this.#unanswered.get(key) ?? [];
      waiting.push(row);
      this.#unanswered.set(key, waiting);
    }
    return row;
  }

  #takeRequest({ kind, frame }: FrameEntry): Row | undefined {
    const key = requestKey(kind === 'client' ? 'server' : 'client', frame);
    const waiting = this.#unanswered.get(key);
    if (waiting?.length === 1) this.#unanswered.delete(key);
    return waiting?.shift();
  }

  #addDelta(entry: FrameEntry, method: string, { owner, channel, field, text }: Delta): Row {
    const stream = `${owner} ${channel}`;
    let row = this.#runs.get(stream);
    if (!row) this.#runs.set(stream, (row = this.#frameRow(entry, method, '')));
    row.text += field === 'deltaBase64' ? Buffer.from(text, 'base64').toString() : text;
    row.deltas = (row.deltas ?? 0) + 1;
    return row;
  }

  #frameRow({ kind, line, t, frame }: FrameEntry, method: string, text: string): Row {
    return this.#hold(this.#place({ kind, line, t, method, text, sources: [] }, frame));
  }

  /** A request may learn its thread or turn only from its response. */
  #place(row: Row, frame: Frame): Row {
    const threadId = row.thread?.id ?? threadIdOf(frame);
    if (threadId === undefined) return row;
    let known = this.#threads.get(threadId);
    if (!known) {
      known = { thread: { id: threadId, number: this.#threads.size + 1 }, turns: new Map() };
      this.#threads.set(threadId, known);
    }
    row.thread = known.thread;
    const turnId = row.turn?.id ?? turnIdOf(frame);
    if (turnId === undefined) return row;
    row.turn = known.turns.get(turnId) ?? { id: turnId, number: known.turns.size + 1 };
    known.turns.set(turnId, row.turn);
    return row;
  }

  #hold(row: Row): Row {
    this.#held.push(row);
    return row;
  }
}

function requestKey(asker: FrameEntry['kind'], frame: Frame): string {
  return `${asker} ${JSON.stringify(idOf(frame))}`;
}

function processRow({ meta, line }: MetaEntry, number: number): Row {
  const command = meta.cmd ? `: ${meta.cmd.join(' ')}` : '';
  const release = meta.codex === undefined ? '' : ` (Codex ${meta.codex})`;
  return { kind: 'process', line, method: '', text: `process ${number}${command}${release}`, sources: [] };
}

function noteRow({ note, line, t }: NoteEntry): Row {
  const { step, ...rest } = note;
  // Codex colours its log even in a pipe.
  const fields = Object.entries(rest).map(
    ([key, value]) => `${key}: ${stripVTControlCharacters(plain(value))}`,
  );
  const text = (step === undefined ? fields : [step, ...fields]).join('  ');
  const tone = note.exit || note.signal ? 'error' : undefined;
  return { kind: step === undefined ? 'note' : 'step', line, t, method: '', text, tone, sources: [] };
}

function plain(value: Json | undefined): string {
  return typeof value === 'string' ? value : stringifyJson(value ?? null);
}
