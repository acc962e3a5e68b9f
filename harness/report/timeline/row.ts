import type { Tone } from '../../protocol/summary.ts';

/** A thread or turn, numbered in the order in which it first appears. */
export interface Numbered {
  id: string;
  number: number;
}

export interface NumberedThread extends Numbered {
  /** For a sub-agent or a detached review, the thread that started it. */
  parent?: NumberedThread;
}

/** One line of the file, as JSON. */
export interface Source {
  line: number;
  json: string;
}

export interface Reply {
  line: number;
  t?: number;
  text: string;
  tone?: Tone;
}

/** One step of a timeline: a frame, a request with its response, a run of deltas, a note or a new process. */
export interface Row {
  kind: 'process' | 'step' | 'note' | 'client' | 'server';
  line: number;
  t?: number;
  /** Empty for what is not a frame. */
  method: string;
  text: string;
  tone?: Tone;
  thread?: NumberedThread;
  turn?: Numbered;
  /** How many deltas the text was joined from. */
  deltas?: number;
  /** Changes to files. Codex repeats each in later frames, where it is not new. */
  patch?: { diff: string; isNew: boolean };
  /** For a request. Its line is 0 where no response came. */
  reply?: Reply;
  /** Empty unless they were asked for. */
  sources: Source[];
}

export const ARROWS = { process: '$', step: '#', note: '·', client: '→', server: '←' } as const;

export function formatTime(t: number | undefined): string {
  return t === undefined ? '' : t.toFixed(t < 1000 ? 3 : 1);
}

/** Marks each row that moves to another thread or turn. A row that names none stays where it is. */
export function* withScopes(rows: Iterable<Row>): Generator<{ row: Row; opensScope: boolean }> {
  let scope: Row | undefined;
  for (const row of rows) {
    const { kind, thread, turn } = row;
    const opensScope =
      thread !== undefined &&
      (thread.id !== scope?.thread?.id || (turn !== undefined && turn.id !== scope.turn?.id));
    if (opensScope || kind === 'process') scope = row;
    yield { row, opensScope };
  }
}

export function scopeHeading({ thread, turn }: Row): string {
  return `${nameThread(thread)}${turn ? `, turn ${turn.number}` : ` (${thread?.id})`}`;
}

/** `thread 1`, or `thread 1 › thread 2` for one that another started. */
export function nameThread(thread: NumberedThread | undefined): string {
  return lineageOf(thread)
    .map(({ number }) => `thread ${number}`)
    .join(' › ');
}

/** A thread and those above it, outermost first. */
export function lineageOf(thread: NumberedThread | undefined): NumberedThread[] {
  return thread ? [...lineageOf(thread.parent), thread] : [];
}

/** The method, and for a run of deltas their number. */
export function labelOf({ method, deltas }: Row): string {
  return deltas ? `${method} ×${deltas}` : method;
}
