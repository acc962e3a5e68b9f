import { RESERVED_KEYS, type Meta, type Note, type RecordedProcess } from '../recording/format.ts';
import { parseFrame } from '../wire/frame.ts';
import { LineSplitter } from '../wire/lines.ts';

export type Channel = 'stdin' | 'stdout' | 'stderr';

type Event = { t: number } & ({ channel: Channel; bytes: Buffer } | { note: Note });

/** One process's traffic. It stays in memory, as bytes, so that recording costs the client next to nothing. */
export class Capture {
  readonly #meta: Meta;
  readonly #start = performance.now();
  readonly #events: Event[] = [];
  #inputEnd: number | undefined;

  constructor(meta: Meta) {
    this.#meta = meta;
  }

  add(channel: Channel, bytes: Buffer): void {
    this.#events.push({ t: this.#now(), channel, bytes });
  }

  note(note: Note): void {
    this.#events.push({ t: this.#now(), note });
  }

  /** The client has closed the process's input, or has had it stopped. */
  endInput(): void {
    this.#inputEnd ??= this.#now();
  }

  /** From its start until the client was done with it, in seconds on a clock that all captures share. */
  get lifetime(): { start: number; end: number } {
    const start = this.#start / 1000;
    return { start, end: start + Math.min(this.#inputEnd ?? Infinity, this.#events.at(-1)?.t ?? 0) };
  }

  /** Not redacted yet. */
  toProcess(): RecordedProcess {
    const entries: RecordedProcess['entries'] = [];
    let t = 0;
    const splitterFor = (channel: Channel) =>
      new LineSplitter((text, encoding) => {
        const frame = channel === 'stderr' || encoding !== 'utf8' ? undefined : parseFrame(text);
        if (frame && channel === 'stdin') entries.push({ kind: 'client', frame, t, line: 0 });
        else if (frame && !RESERVED_KEYS.some((key) => key in frame))
          entries.push({ kind: 'server', frame, t, line: 0 });
        else
          entries.push({
            kind: 'note',
            note: { [channel]: text, ...(encoding === 'latin1' && { encoding }) },
            t,
            line: 0,
          });
      });
    const splitters = {
      stdin: splitterFor('stdin'),
      stdout: splitterFor('stdout'),
      stderr: splitterFor('stderr'),
    };

    for (const event of this.#events) {
      t = event.t;
      if ('channel' in event) {
        splitters[event.channel].write(event.bytes);
        continue;
      }
      if ('exit' in event.note || 'signal' in event.note)
        for (const splitter of Object.values(splitters)) splitter.end();
      entries.push({ kind: 'note', note: event.note, t, line: 0 });
    }
    return { meta: this.#meta, line: 0, entries };
  }

  #now(): number {
    return Math.round(performance.now() - this.#start) / 1000;
  }
}
