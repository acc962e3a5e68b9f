import { EventEmitter } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { EditLayer } from '../edits/layer.ts';
import { messageOf, TapeError } from '../errors.ts';
import type { Finding, Report, Unchecked } from '../findings.ts';
import { parseInvocation, STDIO } from '../protocol/command-line.ts';
import { replayFinding } from '../replay/rules.ts';
import type { Connection, Exit, Server } from '../wire/connection.ts';
import type { BackEnd } from './back-end.ts';
import type { Launcher } from './launcher/launcher.ts';
import type { Launch } from './launcher/link.ts';
import { Traffic } from './traffic.ts';

export type TapeMode = 'replay' | 'record' | 'real';

export interface TapeParts {
  file: string;
  mode: TapeMode;
  backEnd: BackEnd;
  edits: EditLayer;
  /** Seconds for which output may stay unread, or 0 for no limit. */
  stallTimeout: number;
  /** What is wrong with the tape before any client has come. */
  findings?: Finding[];
}

/** How long the verdict waits for a frame that a running client still owes. */
const LATE_FRAME_MS = 1000;
const POLL_MS = 5;

/** One tape inside the tape server: its back end with the edits over it, its launches and its verdict. */
export class ServedTape {
  readonly file: string;
  readonly mode: TapeMode;
  readonly edits: EditLayer;
  readonly traffic = new Traffic();
  readonly launches: Launch[] = [];
  /** Where clients have left the recording so far. */
  readonly findings: Finding[] = [];
  readonly events = new EventEmitter<{ finding: [Finding] }>().setMaxListeners(0);
  readonly #parts: TapeParts;
  readonly #launchers = new Set<Launcher>();
  readonly #errors: Unchecked[] = [];

  constructor(parts: TapeParts) {
    ({ file: this.file, mode: this.mode, edits: this.edits } = this.#parts = parts);
  }

  /** Whether a client has left the recording. */
  get hasFailed(): boolean {
    return this.findings.length > 0;
  }

  /** Serves one start of the stand-in, on its stdio or on the socket that it asks for. */
  async accept(launcher: Launcher): Promise<void> {
    const { request, connection } = launcher;
    const { listen, args, isProxy } = parseInvocation(request.args);
    const launch = { ...request, args };
    const { stallTimeout } = this.#parts;
    this.launches.push(request);
    this.#launchers.add(launcher);
    if (stallTimeout > 0) {
      launcher.onUnread(stallTimeout * 1000, () => {
        const message = `stalled: the client has read none of the server's output for ${stallTimeout} s`;
        this.#report(replayFinding('stalled', { recording: this.file, message }));
        void launcher.abort(1);
      });
    }

    const exit = await this.#orError(connection, async () => {
      if (isProxy) {
        throw new TapeError(
          'usage',
          '`codex app-server proxy` carries WebSocket frames, which a tape cannot hold',
          {
            hint: 'Have the client start `codex app-server`, on stdio or with --listen.',
          },
        );
      }
      if (listen === STDIO) return this.serve(launch, connection);
      const { listenUntilSignal, privateAddress } = await import('./listen.ts');
      return listenUntilSignal(
        privateAddress(listen, launch, launcher.folder),
        (client) => this.serve(launch, client),
        connection,
      );
    });
    await launcher.end(exit);
    await launcher.gone;
    if (!exit.keepsStderrOpen) this.#launchers.delete(launcher);
  }

  /** Serves one connection. */
  serve(launch: Launch, connection: Connection): Promise<Exit> {
    const { serves, effect } = parseInvocation(launch.args);
    const plain: Server = (inner) =>
      this.#parts.backEnd.serve(launch, inner, (finding) => this.#report(finding), connection);
    // A probe has no frames to edit, and a fault is not meant for it.
    const server = serves || effect === 'runs-turn' ? this.edits.wrap(plain) : plain;
    return this.#orError(connection, () => server(this.traffic.watch(launch, connection)));
  }

  /** Waits until all that the clients have written so far has been read. */
  async flush(): Promise<void> {
    await setImmediate();
    await Promise.all([...this.#launchers].map((launcher) => launcher.flush()));
  }

  /** What is wrong with the launches taken together, even if an edit or a fault excuses it. */
  omissions(): ReturnType<BackEnd['judge']> {
    return this.#parts.backEnd.judge();
  }

  /** Gives the verdict, with those findings of the edits that count. A recording is saved now, if nothing is wrong with it. */
  async verify(counts: (finding: Finding) => boolean = () => true): Promise<Report> {
    const { backEnd, findings: known = [] } = this.#parts;
    const isExcused = () => this.mode === 'replay' && (this.hasFailed || this.edits.hasEndedClient);
    await this.flush();
    const deadline = performance.now() + LATE_FRAME_MS;
    while (!isExcused() && backEnd.isWaiting && performance.now() < deadline) await sleep(POLL_MS);

    const judged =
      isExcused() || this.#errors.length > 0 ? { findings: [], unchecked: [] } : await this.omissions();
    const edited = this.edits.report();
    // A client that has left the recording may never get to an edit, so that says nothing new.
    const own = [...this.findings, ...judged.findings];
    const findings = [...known, ...(own.length > 0 ? own : edited.findings.filter(counts))];
    const unchecked = [...this.#errors, ...judged.unchecked, ...edited.unchecked];
    if (findings.length + unchecked.length === 0) await backEnd.save?.();
    const title = `${{ replay: 'Replay', record: 'Recording', real: 'Run' }[this.mode]} of ${this.file}`;
    return { title, checked: [this.file], findings, unchecked };
  }

  /** Ends every launch that is still running. */
  async close(): Promise<void> {
    await Promise.all([...this.#launchers].map((launcher) => launcher.abort(0)));
    await this.#parts.backEnd.close?.();
  }

  #report(finding: Finding): void {
    // A client that keeps reconnecting runs into the same thing each time.
    const isKnown = this.findings.some(
      ({ line, message }) => line === finding.line && message === finding.message,
    );
    // After a fatal fault, a client is right to leave the recording.
    if (isKnown || this.edits.hasEndedClient) return;
    this.findings.push(finding);
    this.events.emit('finding', finding);
  }

  async #orError(connection: Connection, serve: () => Promise<Exit>): Promise<Exit> {
    try {
      return await serve();
    } catch (error) {
      const reason = describeError(error);
      this.#errors.push({ recording: this.file, reason, substantial: true });
      connection.errors.write(`codex-tape: ${reason}\n`);
      return { exit: 2 };
    }
  }
}

/** An error in one line, with what to do about it. */
export function describeError(error: unknown): string {
  return error instanceof TapeError && error.hint ? `${error.message}. ${error.hint}` : messageOf(error);
}
