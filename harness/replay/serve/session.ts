import { messageOf } from '../../errors.ts';
import type { Finding } from '../../findings.ts';
import { turnIdOf } from '../../protocol/ids.ts';
import type { Connection, Exit } from '../../wire/connection.ts';
import { parseFrame, type Frame } from '../../wire/frame.ts';
import { LineSplitter } from '../../wire/lines.ts';
import { fileChangesOf } from '../files/apply.ts';
import type { Mismatch } from '../play/mismatch.ts';
import type { FrameOutput, Output } from '../play/output.ts';
import type { Player, Reaction } from '../play/player.ts';
import type { Replay } from '../replay.ts';
import { replayFinding } from '../rules.ts';
import { describeContradiction } from './answers.ts';
import type { ProcessCandidates } from './candidates.ts';
import { Outstanding } from './outstanding.ts';
import { Writer } from './writer.ts';

export interface SessionOptions {
  /** Hears of the first finding only. What goes wrong after it is most likely its consequence. */
  onFinding: (finding: Finding) => void;
}

/** A client that is silent for this long is not about to send the next frame of the file. */
const QUIET_MS = 100;
/** After a mismatch, a silent client is taken to be stuck much sooner. */
const QUIET_AFTER_MISMATCH_MS = 2000;
/**
 * Many clients start to listen for a turn's events once its request has been answered. Codex leaves them time
 * for that, so a replay must not put the response and the events in one write.
 */
const PAUSE_AFTER_RESPONSE_MS = 3;
/** How long a client that has stalled gets to read the last frames. */
const FINAL_READ_MS = 1000;

/** Replays to one connection. It adds what a player does without: time, bytes, signals and files. */
export class Session {
  readonly ended: Promise<Exit>;
  readonly #replay: Replay;
  readonly #candidates: ProcessCandidates;
  readonly #connection: Connection;
  readonly #options: SessionOptions;
  readonly #outstanding = new Outstanding();
  readonly #writer: Writer;
  #resolve!: (exit: Exit) => void;
  #timer: NodeJS.Timeout | undefined;
  #hasFailed = false;
  #isClosing = false;
  #isHeld = false;

  constructor(
    replay: Replay,
    candidates: ProcessCandidates,
    connection: Connection,
    options: SessionOptions,
  ) {
    this.#replay = replay;
    this.#candidates = candidates;
    this.#connection = connection;
    this.#options = options;
    this.ended = new Promise<Exit>((resolve) => (this.#resolve = resolve)).finally(() => {
      this.#isClosing = true;
      this.#writer.hurry();
      this.#cancel();
    });
    this.#writer = new Writer(connection, {
      pace: replay.pace,
      beforeFrame: replay.applyFiles ? (output) => this.#applyFiles(output) : undefined,
      onIdle: () => {
        this.#wait();
        const { isWithholding, awaited } = candidates.active;
        if (!this.#isClosing) connection.events.emit('idle', !awaited && !isWithholding);
      },
      onExit: (exit) => this.#resolve(exit),
    });

    const { input, events } = connection;
    const lines = new LineSplitter((text, encoding) => this.#hear(text, encoding === 'utf8'));
    this.#act((player) => ({ outputs: player.start() }));
    input.on('data', (chunk: Buffer) => this.#guard(() => lines.write(chunk)));
    for (const event of ['end', 'close']) input.once(event, () => this.#guard(() => this.#finish(lines)));
    // Codex exits in order on SIGTERM, and dies of any other signal.
    events.on('signal', (signal) => this.#resolve(signal === 'SIGTERM' ? this.#exit() : { signal }));
    events.on('answered', (request) => {
      if (!this.#isClosing) this.#act((player) => ({ outputs: player.answeredElsewhere(request) }));
    });
    events.on('held', (isHeld) => {
      this.#isHeld = isHeld;
      if (this.#writer.isIdle) this.#wait();
    });
  }

  #hear(text: string, isUtf8: boolean): void {
    if (this.#isClosing || text.trim() === '') return;
    const frame = isUtf8 ? parseFrame(text) : undefined;
    if (frame) this.#outstanding.received(frame);
    this.#act((player) => (frame ? player.receive(frame) : player.receiveLine(text)), frame);
  }

  #act(action: (player: Player) => Reaction, frame?: Frame): void {
    this.#cancel();
    const { outputs, mismatch, contradiction } = this.#candidates.apply(action, frame);
    if (contradiction) this.#fail(describeContradiction(contradiction, this.#replay));
    const finding = mismatch && this.#replay.describe(mismatch);
    if (finding) this.#fail(finding);
    const pause = this.#connection.transport === 'memory' ? 0 : PAUSE_AFTER_RESPONSE_MS;
    this.#write(withPause(outputs, pause));
    if (finding && frame) this.#write(this.#outstanding.refuseLast(reasonOf(finding)));
  }

  #write(outputs: Output[]): void {
    if (this.#isClosing) return;
    this.#outstanding.sent(outputs);
    this.#isClosing = outputs.some(({ kind }) => kind === 'exit');
    this.#writer.push(outputs);
  }

  #applyFiles({ frame, line }: FrameOutput): Promise<void> | undefined {
    const changes = fileChangesOf(frame);
    if (changes.length === 0) return undefined;
    const { recording, privacy, files } = this.#replay;
    return files.apply(changes, [...this.#candidates.active.directories]).then((problem) => {
      if (problem === undefined) return;
      const message = `a file change was not applied: ${privacy.hideText(problem)}`;
      this.#fail(replayFinding('file-not-applied', { recording: recording.path, line, message }));
    });
  }

  /** All is written, and it is the client's turn. */
  #wait(): void {
    this.#cancel();
    if (this.#isClosing) return;
    const { isWithholding, awaited, unanswered, process } = this.#candidates.active;
    const { stallTimeout } = this.#replay;
    if (isWithholding) return this.#after(QUIET_MS, () => this.#relax());
    if (stallTimeout === 0 || this.#isHeld) return;
    if (this.#hasFailed)
      return this.#after(QUIET_AFTER_MISMATCH_MS, () =>
        this.#giveUp('the replay has ended after a mismatch'),
      );
    if (!awaited && !unanswered) return;

    // A client may take as long as it did when it was recorded, and the limit on top.
    const recorded = awaited?.gap ?? (process.entries.at(-1)?.t ?? 0) - (unanswered?.entry.t ?? 0);
    const seconds = stallTimeout + Math.max(0, Math.floor(recorded));
    this.#after(seconds * 1000, () => {
      const stall: Mismatch | undefined =
        awaited && !this.#candidates.isComplete
          ? { rule: 'stalled', awaited: awaited.message, seconds }
          : unanswered && { rule: 'unanswered', recorded: unanswered, seconds };
      if (!stall) return;
      const finding = this.#replay.describe(stall);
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
    this.#act((player) => ({ outputs: player.relax() }));
  }

  #giveUp(reason: string): void {
    const exit = { exit: 1 };
    this.#write([...this.#outstanding.refuseAll(`codex-tape: ${reason}`), { kind: 'exit', exit }]);
    this.#timer = setTimeout(() => this.#resolve(exit), FINAL_READ_MS);
  }

  #finish(lines: LineSplitter): void {
    lines.end();
    this.#writer.hurry();
    if (this.#isClosing) return;
    this.#relax();
    this.#write([{ kind: 'exit', exit: this.#exit() }]);
    this.#cancel();
  }

  /** Whether what is missing is a finding depends on the client's other processes, so that is left to the caller. */
  #exit(): Exit {
    return { exit: !this.#hasFailed && this.#candidates.isComplete ? 0 : 1 };
  }

  #fail(finding: Finding): void {
    if (!this.#hasFailed) this.#options.onFinding(finding);
    this.#hasFailed = true;
  }

  /** A line past the limits for length or nesting ends the replay. */
  #guard(read: () => void): void {
    try {
      read();
    } catch (error) {
      const { line } = this.#candidates.active;
      this.#fail(this.#replay.describe({ rule: 'bad-line', text: messageOf(error), line }));
      this.#giveUp(messageOf(error));
    }
  }
}

function reasonOf({ recording, line, message, path }: Finding): string {
  return `codex-tape: ${recording}:${line}: ${message}${path ? ` at ${path}` : ''}`;
}

function withPause(outputs: Output[], ms: number): Output[] {
  const response = outputs.findIndex(
    (output) => output.kind === 'frame' && output.frame.method === undefined,
  );
  const hasEvents = outputs.some(
    (output, index) => index > response && output.kind === 'frame' && turnIdOf(output.frame) !== undefined,
  );
  return response >= 0 && hasEvents ? outputs.toSpliced(response + 1, 0, { kind: 'pause', ms }) : outputs;
}
