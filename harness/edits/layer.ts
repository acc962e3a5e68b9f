import type { Report } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import type { Server } from '../wire/connection.ts';
import type { Frame } from '../wire/frame.ts';
import type { Edit } from './edit.ts';
import type { EditorOptions } from './editor.ts';
import { PlacedFault } from './faults/placed.ts';
import { Holds } from './holds.ts';
import { EditMatcher } from './matcher.ts';
import { EditSession } from './session.ts';

export interface EditLayerOptions extends Pick<EditorOptions, 'firstActions'> {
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
  readonly #edits: EditMatcher;
  readonly #holds: Holds;
  readonly #firstActions: EditorOptions['firstActions'];
  readonly #sessions = new Set<EditSession>();
  #hasEndedServer = false;

  constructor({ file, edits = [], fault, recording, firstActions }: EditLayerOptions) {
    this.#firstActions = firstActions;
    this.#file = file;
    this.#edits = new EditMatcher(edits);
    this.#holds = new Holds(edits.flatMap(({ hold }) => hold ?? []));
    this.fault = fault === undefined ? undefined : new PlacedFault(fault, file, recording);
  }

  /** Whether an edit or a fatal fault has ended a server's work, so that the client is right to leave the recording. */
  get hasEndedClient(): boolean {
    return this.#hasEndedServer || (this.fault?.hasEndedClient ?? false);
  }

  wrap(server: Server): Server {
    if (this.#edits.isEmpty && !this.fault && !this.#firstActions) return server;
    return async (connection) => {
      const fault = this.fault?.hooksFor(connection) ?? {};
      const options = { edits: this.#edits, holds: this.#holds, fault, firstActions: this.#firstActions };
      const session = new EditSession(connection, options, () => {
        this.#hasEndedServer ||= !fault.hasEndedInOrder?.();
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
    const unused = this.fault?.hasEndedClient ? [] : this.#edits.unused(this.#file);
    const { findings = [], unchecked = [] } = this.fault?.report() ?? {};
    return { findings: [...findings, ...unused], unchecked };
  }
}
