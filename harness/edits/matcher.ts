import { closest } from 'fastest-levenshtein';
import type { Finding } from '../findings.ts';
import { actionOf, dropsResponseTo, isMatch, obstacleTo, type Action, type Miss } from './action.ts';
import { nameEdit, type Edit } from './edit.ts';
import { editFinding } from './rules.ts';
import type { TrackedFrame } from './frame-tracker.ts';

/** A client may be done before the frame comes, above all one that is not meant to get it. */
const LEFT_EARLY = 'If the client leaves before that frame, give the edit a `hold` and wait for it.';

interface EditState {
  edit: Edit;
  matches: number;
  /** How many requests have come whose response it would drop. */
  requests: number;
  isApplied: boolean;
  obstacle?: Miss;
}

/** Finds the edits that apply to each frame of a tape, and counts their matches. */
export class EditMatcher {
  readonly #states: EditState[];
  /** For each method that has passed, whether it was a request of the client. */
  readonly #methods = new Map<string, boolean>();

  constructor(edits: Edit[]) {
    this.#states = edits.map((edit) => ({ edit, matches: 0, requests: 0, isApplied: false }));
  }

  get isEmpty(): boolean {
    return this.#states.length === 0;
  }

  actionsFor(tracked: TrackedFrame): (Action & { edit: Edit })[] {
    if (!this.#methods.has(tracked.method)) this.#methods.set(tracked.method, tracked.sender === 'client');
    const actions = [];
    for (const state of this.#states) {
      const { edit } = state;
      // A client that gives up on a request before Codex has answered it has got what the edit asks for.
      if (dropsResponseTo(edit, tracked) && ++state.requests === (edit.nth ?? 1)) state.isApplied = true;
      if (!isMatch(edit, tracked) || ++state.matches !== (edit.nth ?? state.matches)) continue;
      // A request is answered once, by the first edit that fits.
      if (edit.error && actions.length > 0) continue;
      state.obstacle = obstacleTo(edit, tracked);
      if (state.obstacle) continue;
      actions.push({ ...actionOf(edit, tracked), edit });
      state.isApplied = true;
    }
    return actions;
  }

  /** A finding for each edit that has not applied so far. */
  unused(recording: string): Finding[] {
    return this.#states.flatMap(({ edit, matches, isApplied, obstacle }, index) => {
      if (isApplied) return [];
      const [reason, hint] = obstacle ?? this.#whyUnused(edit, matches);
      const message = `${nameEdit(edit, index)} never applied: ${reason}`;
      return editFinding('edit-unused', {
        recording,
        method: edit.at,
        path: `edits[${index}]`,
        message,
        hint,
      });
    });
  }

  #whyUnused({ at, where, nth = 1, error }: Edit, matches: number): Miss {
    const isRequest = this.#methods.get(at);
    if (isRequest === undefined) {
      const nearest = this.#methods.size > 0 && closest(at, [...this.#methods.keys()]);
      return [
        'no request of the client and no frame of the server had this method',
        `Correct \`at\`, or remove the edit.${nearest ? ` The nearest method that did come is ${nearest}.` : ''}\n${LEFT_EARLY}`,
      ];
    }
    if (error && !isRequest)
      return [
        '`error` answers a request of the client, and the server sends this method',
        'Use `drop` or `merge`.',
      ];
    if (matches === 0 && where)
      return ['no frame with this method fitted `where`', `Correct \`where\`. ${LEFT_EARLY}`];
    if (matches === 0) return ['the request was never answered', 'Let the client wait for the response.'];
    if (matches < nth) return [`it is for match ${nth}, and the last was match ${matches}`, 'Correct `nth`.'];
    return ['an earlier edit had answered the request', 'Remove one of the two.'];
  }
}
