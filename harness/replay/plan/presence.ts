import type { MatchConfig } from '../../config/config.ts';
import type { Conversation } from '../../conversation/conversation.ts';
import type { Message, Thread } from '../../conversation/model.ts';
import { AFTERTHOUGHTS, isReadOnly, SIDE_THREAD_RESULTS } from '../../protocol/client-traffic.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import { roleOf, startsTurn } from '../../protocol/roles.ts';
import { methodOf, type Frame } from '../../wire/frame.ts';
import type { Presence } from './graph.ts';

const REQUIRED: Presence = { isRequired: true, isRead: false, keepsPlace: true };
const OPTIONAL_IN_PLACE: Presence = { isRequired: false, isRead: false, keepsPlace: true };
const OPTIONAL: Presence = { isRequired: false, isRead: false, keepsPlace: false };
const OPTIONAL_READ: Presence = { isRequired: false, isRead: true, keepsPlace: false };

/** Decides which frames of a recorded client may be absent. */
export class PresenceRules {
  readonly #match: MatchConfig;
  readonly #threads: Map<string, Thread>;
  /** Ephemeral threads beside a lasting one. */
  readonly #sideThreads: Set<Thread | undefined>;
  /** For each thread, the line from which on its frames may be absent. */
  readonly #optionalFrom = new Map<Thread | undefined, number>();

  constructor({ messages, threads }: Conversation, match: MatchConfig) {
    this.#match = match;
    this.#threads = threads;
    const opened = [...threads.values()].filter(({ opening }) => opening);
    const hasLasting = opened.some(({ isEphemeral }) => !isEphemeral);
    this.#sideThreads = new Set(opened.filter(({ isEphemeral }) => isEphemeral && hasLasting));

    // Where no turn finished, an unfinished one is all that the recording tests.
    if ([...threads.values()].some((thread) => hasFinishedTurn(thread) && !this.#sideThreads.has(thread))) {
      for (const { role, kind, thread, response, entry } of messages) {
        if (role === 'turn-completed') this.#optionalFrom.delete(thread);
        if (!thread || kind !== 'request' || !startsTurn(role) || this.#optionalFrom.has(thread)) continue;
        if (response?.entry.frame.error === undefined)
          this.#optionalFrom.set(thread, hasFinishedTurn(thread) ? entry.line : 0);
      }
    }
    for (const thread of this.#sideThreads) this.#optionalFrom.set(thread, 0);
  }

  of(message: Message): Presence {
    const { entry, kind, method, role, request, response, thread } = message;
    const inPlace = entry.line >= (this.#optionalFrom.get(thread) ?? Infinity) ? OPTIONAL_IN_PLACE : REQUIRED;
    const { strict, background } = this.#match;
    if (request || strict.some((rule) => rule.path === undefined && (rule.method ?? method) === method))
      return inPlace;
    // Codex drops the requests that are pending when its input ends.
    if (kind === 'request' && !response && role !== 'handshake' && !startsTurn(role)) return OPTIONAL;
    if (kind === 'request' && isReadOnly(method)) return OPTIONAL_READ;
    // Codex ignores a frame that is neither a request, a notification nor an answer to a request of its own.
    const isStray = kind === 'other' || kind === 'response';
    const isBackground = background.includes(method) || this.#isBackgroundResult(method);
    return isStray || isBackground || role === 'confirms-handshake' ? OPTIONAL : inPlace;
  }

  /** Whether an unrecorded frame only takes background work past the point at which the recording ended. */
  continuesBackground(frame: Frame): boolean {
    if (this.#isBackgroundResult(methodOf(frame) ?? '')) return true;
    const thread = this.#threads.get(threadIdOf(frame) ?? '');
    if (!thread || !this.#sideThreads.has(thread)) return false;
    return !hasFinishedTurn(thread) || roleOf(frame.method) === 'leaves-thread';
  }

  #isBackgroundResult(method: string): boolean {
    return AFTERTHOUGHTS.has(method) || (this.#sideThreads.size > 0 && SIDE_THREAD_RESULTS.has(method));
  }
}

function hasFinishedTurn({ turns }: Thread): boolean {
  return [...turns.values()].some(({ completed }) => completed);
}
