import { threadIdOf, turnIdOf } from '../protocol/ids.ts';
import { STARTUP_GRACE_MS } from '../protocol/mcp-settings.ts';
import { roleOf } from '../protocol/roles.ts';
import { parseFrame, type Frame } from '../wire/frame.ts';
import { stringAt } from '../wire/json.ts';
import { LineSplitter } from '../wire/lines.ts';
import { Signals } from './gates.ts';

/** Codex writes `method` first. Reading only that much of a line keeps a flood of deltas cheap. */
const METHOD = /^\{"method":"([^"]+)"/;
const WATCHED = new Set<unknown>(['item-started', 'item-completed', 'turn-completed', 'thread-starting']);

/** How far Codex has got, as far as it has told its clients. The model's requests do not show this. */
export class Progress {
  readonly #items = new Signals();
  readonly #endedTurns = new Signals();
  readonly #itemTypes = new Map<string | undefined, Set<string | undefined>>();
  readonly #statuses = new Map<string | undefined, string | undefined>();
  readonly #starting = new Map<string, { since: number; signals: Signals }>();
  readonly #slow = new Set<string>();

  /** A listener for the stdout of one Codex process. */
  watch(): (bytes: Buffer) => void {
    const lines = new LineSplitter((line) => {
      const frame = WATCHED.has(roleOf(METHOD.exec(line)?.[1])) && parseFrame(line);
      if (frame) this.#add(frame);
    });
    return (bytes) => lines.write(bytes);
  }

  /** False under `codex exec`, for a client that has opted out of items, and for Codex's own reviewers. */
  showsItems(turn: string | undefined): boolean {
    return this.#itemTypes.has(turn);
  }

  hasItem(id: string): boolean {
    return this.#items.has(id);
  }

  hasItemOfType(turn: string | undefined, type: string): boolean {
    return this.#itemTypes.get(turn)?.has(type) ?? false;
  }

  /** How the turn ended, if it has. */
  statusOf(turn: string | undefined): string | undefined {
    return this.#statuses.get(turn);
  }

  itemStarted(id: string): Promise<void> {
    return this.#items.when(id);
  }

  turnEnded(turn: string | undefined): Promise<void> {
    return this.#endedTurns.when(turn ?? '');
  }

  /** For an MCP server that is still starting, a promise that settles once it is ready or has failed. */
  startupOf(thread: string, server: string): Promise<void> | undefined {
    return this.#starting.get(`${thread} ${server}`)?.signals.when('over');
  }

  /** Whether an MCP server became ready so late that a request may have been made without its tools. */
  wasSlow(thread: string, server: string): boolean {
    return this.#slow.has(`${thread} ${server}`);
  }

  #add(frame: Frame): void {
    const role = roleOf(frame.method);
    const turn = turnIdOf(frame);
    if (role === 'thread-starting') {
      this.#addStartup(frame);
    } else if (role === 'turn-completed') {
      this.#statuses.set(turn, stringAt(frame, 'params', 'turn', 'status'));
      if (turn !== undefined) this.#endedTurns.fire(turn);
    } else if (turn !== undefined) {
      const types = this.#itemTypes.get(turn) ?? new Set();
      this.#itemTypes.set(turn, types.add(stringAt(frame, 'params', 'item', 'type')));
      this.#items.fire(stringAt(frame, 'params', 'item', 'id') ?? '');
    }
  }

  #addStartup(frame: Frame): void {
    const key = `${threadIdOf(frame)} ${stringAt(frame, 'params', 'name')}`;
    const status = stringAt(frame, 'params', 'status');
    const startup = this.#starting.get(key) ?? { since: performance.now(), signals: new Signals() };
    if (status === 'starting') return void this.#starting.set(key, startup);
    this.#starting.delete(key);
    if (status === 'ready' && performance.now() - startup.since > STARTUP_GRACE_MS / 2) this.#slow.add(key);
    startup.signals.fire('over');
  }
}
