import { messageOf } from '../../errors.ts';
import type { Finding } from '../../findings.ts';
import { turnIdOf } from '../../protocol/ids.ts';
import { parseFrame, type Frame } from '../../wire/frame.ts';
import { LineSplitter } from '../../wire/lines.ts';
import type { Cast } from './cast.ts';
import type { Connection } from '../connection.ts';
import type { Overlay } from '../faults/fault.ts';
import type { Mismatch } from '../play/mismatch.ts';
import type { FrameOutput, Output } from '../play/output.ts';
import { Outstanding } from './outstanding.ts';
import type { Reaction } from '../play/player.ts';
import { Writer } from './writer.ts';

export interface SessionOptions {
  pace: number;
  /** Seconds, or 0 for no limit. */
  stallTimeout: number;
  overlay: Overlay;
  beforeFrame(output: FrameOutput, fail: (finding: Finding) => void): Promise<void> | undefined;
  describe(mismatch: Mismatch): Finding;
  /** Hears of the first finding only. What goes wrong after it is most likely its consequence. */
  onFinding(finding: Finding): void;
  /** Called after each client frame, before anything is written in reply. */
  onProgress(): void;
}

/** A client that is silent for this long is not about to send the next frame of the file. */
const QUIET_MS = 100;
/** After a mismatch, a silent client is taken to be stuck much sooner. */
const WIND_DOWN_MS = 2000;
/**
 * Many clients start to listen for a turn's events once its request has been answered. Codex leaves them time
 * for that, so a replay must not put the response and the events in one write.
 */
const BREATH_MS = 3;
/** How long a client that has stalled gets to read the last frames. */
const LAST_WORDS_MS = 1000;

/** Replays to one connection: it adds the clock, the bytes and the faults to the players. */
export class Session {
  /** The exit code. */
  readonly ended: Promise<number>;
  readonly #cast: Cast;
  readonly #connection: Connection;
  readonly #options: SessionOptions;
  readonly #outstanding = new Outstanding();
  readonly #writer: Writer;
  #resolve!: (code: number) => void;
  #timer: NodeJS.Timeout | undefined;
  #failed = false;
  #closing = false;

  constructor(cast: Cast, connection: Connection, options: SessionOptions) {
    this.#cast = cast;
    this.#connection = connection;
    this.#options = options;
    this.ended = new Promise<number>((resolve) => (this.#resolve = resolve)).finally(() => {
      this.#closing = true;
      this.#writer.hurry();
      this.#cancel();
    });
    this.#writer = new Writer(connection, {
      pace: options.pace,
      beforeFrame: (output) => options.beforeFrame(output, (finding) => this.#fail(finding)),
      onIdle: () => this.#wait(),
      onExit: (code) => this.#resolve(code),
    });

    const { input, output, errors, stop } = connection;
    const lines = new LineSplitter((text, encoding) => this.#hear(text, encoding === 'utf8'));
    // A client that has closed a pipe no longer wants what we write to it.
    for (const stream of [input, output, errors]) stream.on('error', () => {});
    options.onProgress();
    this.#play(cast.cue((player) => ({ outputs: player.start() })).outputs);
    input.on('data', (chunk: Buffer) => this.#guard(() => lines.write(chunk)));
    for (const event of ['end', 'close']) input.once(event, () => this.#guard(() => this.#finish(lines)));
    // The client's last frame may have arrived together with the signal.
    stop?.addEventListener('abort', () => setImmediate(() => this.#resolve(this.#verdict())));
  }

  #hear(text: string, isUtf8: boolean): void {
    if (this.#closing || text.trim() === '') return;
    this.#cancel();
    const frame = isUtf8 ? parseFrame(text) : undefined;
    if (frame) this.#outstanding.received(frame);
    const staged = frame && this.#options.overlay.receive?.(frame, (finding) => this.#fail(finding));
    if (staged) return this.#write(staged);

    const reaction = this.#cast.cue((player) => (frame ? player.receive(frame) : player.receiveLine(text)));
    this.#options.onProgress();
    this.#react(reaction, frame);
  }

  #react({ outputs, mismatch }: Reaction, frame: Frame | undefined): void {
    const finding = mismatch && this.#options.describe(mismatch);
    if (finding) this.#fail(finding);
    this.#play(outputs);
    if (finding && frame) this.#write(this.#outstanding.refuse(frame, reasonOf(finding)));
  }

  #play(outputs: Output[]): void {
    const paced = withBreath(outputs, this.#connection.transport === 'memory' ? 0 : BREATH_MS);
    this.#write(this.#options.overlay.send?.(paced, this.#cast.isComplete) ?? paced);
  }

  #write(outputs: Output[]): void {
    if (this.#closing) return;
    this.#outstanding.sent(outputs);
    this.#closing = outputs.some(({ kind }) => kind === 'exit');
    this.#writer.push(outputs);
  }

  /** All is written, and it is the client's turn. */
  #wait(): void {
    this.#cancel();
    if (this.#closing) return;
    const { isWithholding, unanswered, process } = this.#cast.lead;
    const awaited = this.#cast.isComplete ? undefined : this.#cast.lead.awaited;
    const { overlay, stallTimeout } = this.#options;
    if (isWithholding) return this.#after(QUIET_MS, () => this.#relax());
    if (stallTimeout === 0 || overlay.isHolding?.()) return;
    if (this.#failed)
      return this.#after(WIND_DOWN_MS, () => this.#giveUp('the replay has ended after a mismatch'));

    // A client may take as long as it did when it was recorded, and the limit on top.
    const recorded = awaited?.gap ?? (process.entries.at(-1)?.t ?? 0) - (unanswered?.entry.t ?? 0);
    const seconds = stallTimeout + Math.max(0, Math.floor(recorded));
    const stall: Mismatch | undefined = awaited
      ? { rule: 'stalled', awaited: awaited.message, seconds }
      : unanswered && { rule: 'unanswered', recorded: unanswered, seconds };
    if (!stall) return;
    this.#after(seconds * 1000, () => {
      const finding = this.#options.describe(stall);
      this.#fail(finding);
      this.#giveUp(finding.message);
    });
  }

  /** Timers run before input that is already waiting has been read, so that gets one more chance. */
  #after(ms: number, act: () => void): void {
    const timer = setTimeout(() => setImmediate(() => this.#timer === timer && act()), ms);
    this.#timer = timer;
  }

  #cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #relax(): void {
    this.#play(this.#cast.cue((player) => ({ outputs: player.relax() })).outputs);
  }

  #giveUp(reason: string): void {
    this.#write([...this.#outstanding.refuseAll(`codex-tape: ${reason}`), { kind: 'exit', code: 1 }]);
    this.#timer = setTimeout(() => this.#resolve(1), LAST_WORDS_MS);
  }

  #finish(lines: LineSplitter): void {
    lines.end();
    this.#writer.hurry();
    if (this.#closing) return;
    this.#relax();
    this.#write([{ kind: 'exit', code: this.#verdict() }]);
    this.#cancel();
  }

  /** Whether what is missing is a finding depends on the client's other processes, so that is left to the caller. */
  #verdict(): number {
    return !this.#failed && this.#cast.isComplete ? 0 : 1;
  }

  #fail(finding: Finding): void {
    if (!this.#failed) this.#options.onFinding(finding);
    this.#failed = true;
  }

  /** A line past the limits for length or nesting ends the replay. */
  #guard(read: () => void): void {
    try {
      read();
    } catch (error) {
      this.#fail(
        this.#options.describe({ rule: 'bad-line', text: messageOf(error), line: this.#cast.lead.line }),
      );
      this.#giveUp(messageOf(error));
    }
  }
}

function reasonOf({ recording, line, message, path }: Finding): string {
  return `codex-tape: ${recording}:${line}: ${message}${path ? ` at ${path}` : ''}`;
}

function withBreath(outputs: Output[], ms: number): Output[] {
  const response = outputs.findIndex(
    (output) => output.kind === 'frame' && output.frame.method === undefined,
  );
  const hasEvents = outputs.some(
    (output, index) => index > response && output.kind === 'frame' && turnIdOf(output.frame) !== undefined,
  );
  return response >= 0 && hasEvents ? outputs.toSpliced(response + 1, 0, { kind: 'pause', ms }) : outputs;
}
