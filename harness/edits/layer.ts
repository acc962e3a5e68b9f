import { closest } from 'fastest-levenshtein';
import type { Finding, Report } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import type { Server } from '../wire/connection.ts';
import type { Frame } from '../wire/frame.ts';
import { actionOf, isMatch, type Action } from './action.ts';
import { nameEdit, type Edit } from './edit.ts';
import { PlacedFault } from './faults/placed.ts';
import { Holds } from './holds.ts';
import { editFinding } from './rules.ts';
import { EditSession } from './session.ts';
import type { TrackedFrame } from './traffic.ts';

export interface EditLayerOptions {
  /** The tape's file, which findings name. */
  file: string;
  edits?: Edit[];
  /** A fault, such as `crash`, `crash@31` or `crash@turn/started`. */
  fault?: string;
  /** What is replayed. A fault is placed by it, and is refused at once if it has no place there. */
  recording?: Recording;
}

/** The edits and the fault of one tape. They lie over each server of that tape, replayed or real. */
export class EditLayer {
  readonly fault: PlacedFault | undefined;
  readonly #file: string;
  readonly #edits: { edit: Edit; matches: number; isApplied: boolean }[];
  readonly #holds: Holds;
  readonly #sessions = new Set<EditSession>();
  /** For each method that has passed, whether it was a request of the client. */
  readonly #methods = new Map<string, boolean>();
  #hasEndedServer = false;

  constructor({ file, edits = [], fault, recording }: EditLayerOptions) {
    this.#file = file;
    this.#edits = edits.map((edit) => ({ edit, matches: 0, isApplied: false }));
    this.#holds = new Holds(edits.flatMap(({ hold }) => hold ?? []));
    this.fault = fault === undefined ? undefined : new PlacedFault(fault, file, recording);
  }

  /** Whether an edit or a fatal fault has ended a server's work, so that the client is right to leave the recording. */
  get hasEndedClient(): boolean {
    return this.#hasEndedServer || (this.fault?.hasEndedClient ?? false);
  }

  wrap(server: Server): Server {
    if (this.#edits.length === 0 && !this.fault) return server;
    return async (connection) => {
      const fault = this.fault?.hooksFor(connection) ?? {};
      const session = new EditSession(connection, {
        actionsFor: (tracked) => this.#actionsFor(tracked).concat(fault.actionFor?.(tracked) ?? []),
        holds: this.#holds,
        fault,
        onEnded: () => (this.#hasEndedServer ||= !fault.hasEndedInOrder?.()),
      });
      this.#sessions.add(session);
      return session.serve(server).finally(() => this.#sessions.delete(session));
    };
  }

  /** The frame at which a hold is first reached, once all before it has gone out. */
  async reached(hold: string): Promise<Frame> {
    return this.#holds.named(hold).reached;
  }

  /** Ends a hold for good, whether or not it has been reached. */
  release(hold: string): void {
    this.#holds.named(hold).isReleased = true;
    for (const session of this.#sessions) session.resume();
  }

  report(): Pick<Report, 'findings' | 'unchecked'> {
    // A client that a fault has stopped may never get to an edit.
    const edits = this.fault?.hasEndedClient ? [] : this.#edits;
    const unused = edits.flatMap(({ edit, matches, isApplied }, index) =>
      isApplied ? [] : this.#unusedFinding(edit, index, matches),
    );
    const { findings = [], unchecked = [] } = this.fault?.report() ?? {};
    return { findings: [...findings, ...unused], unchecked };
  }

  #actionsFor(tracked: TrackedFrame): Action[] {
    if (!this.#methods.has(tracked.method)) this.#methods.set(tracked.method, tracked.sender === 'client');
    const actions: Action[] = [];
    for (const state of this.#edits) {
      const { edit } = state;
      if (!isMatch(edit, tracked) || ++state.matches !== (edit.nth ?? state.matches)) continue;
      // A request is answered once, by the first edit that fits.
      const action = edit.error && actions.length > 0 ? undefined : actionOf(edit, tracked);
      if (!action) continue;
      state.isApplied = true;
      actions.push(action);
    }
    return actions;
  }

  #unusedFinding(edit: Edit, index: number, matches: number): Finding {
    const [reason, hint] = this.#whyUnused(edit, matches);
    const message = `${nameEdit(edit, index)} never applied: ${reason}`;
    return editFinding('edit-unused', { recording: this.#file, method: edit.at, message, hint });
  }

  #whyUnused({ at, where, nth = 1, error }: Edit, matches: number): [reason: string, hint: string] {
    const isRequest = this.#methods.get(at);
    if (isRequest === undefined) {
      const nearest = this.#methods.size > 0 && closest(at, [...this.#methods.keys()]);
      return [
        'no request of the client and no frame of the server had this method',
        `Correct \`at\`, or remove the edit.${nearest ? ` The nearest method that did come is ${nearest}.` : ''}`,
      ];
    }
    if (error && !isRequest)
      return [
        '`error` answers a request of the client, and the server sends this method',
        'Use `drop` or `merge`.',
      ];
    if (matches === 0 && where) return ['no frame with this method fitted `where`', 'Correct `where`.'];
    if (matches === 0) return ['the request was never answered', 'Let the client wait for the response.'];
    if (matches < nth) return [`it is for match ${nth}, and the last was match ${matches}`, 'Correct `nth`.'];
    if (error) return ['an earlier edit had answered the request', 'Remove one of the two.'];
    return [
      'the response was an error, which has no result to merge into',
      'Use `error`, or `drop` with `before`.',
    ];
  }
}
