import type { MatchConfig } from '../../config/config.ts';
import type { Conversation } from '../../conversation/conversation.ts';
import type { Message, Thread, Turn } from '../../conversation/model.ts';
import { isReadOnly, type Allowances } from '../../protocol/client-traffic.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import { roleOf, startsTurn } from '../../protocol/roles.ts';
import { isClientMade, type RecordedProcess } from '../../recording/format.ts';
import { methodOf, type Frame } from '../../wire/frame.ts';
import { stringifyJson, valueAt } from '../../wire/json.ts';
import { allowancesOf } from '../match/allowances.ts';
import type { Presence } from './graph.ts';

/** Decides which frames of a recorded client may be absent. What it waited for is required, and what raced is not. */
export class PresenceRules {
  readonly #match: MatchConfig;
  readonly #allowances: Allowances;
  /** The live client did not make the recording, so it has reads and background work of its own. */
  readonly #isOfOtherClient: boolean;
  readonly #threads: Map<string, Thread>;
  /** Of equal reads, the first one that was answered. There is none for a read that the client polls with. */
  readonly #requiredReads: Set<Message | undefined>;
  /** Ephemeral threads beside a lasting one, which the client did not wait for. */
  readonly #backgroundThreads: Set<Thread | undefined>;
  readonly #hasLastingThread: boolean;

  constructor({ messages, threads }: Conversation, match: MatchConfig, process: RecordedProcess) {
    const allowances = allowancesOf(process);
    this.#match = match;
    this.#allowances = allowances;
    this.#threads = threads;
    this.#isOfOtherClient = !isClientMade(process);

    const running = new Set<Turn | undefined>();
    const duringTurn = new Set<Message | undefined>();
    const reads = new Map<string, Message | undefined>();
    for (const message of messages) {
      const { entry, kind, method, role, turn } = message;
      if (kind === 'request' && running.size > 0) duringTurn.add(message);
      if (kind === 'request' && message.response && isReadOnly(method)) {
        const key = method + stringifyJson(entry.frame.params ?? null);
        // A replayed turn takes no time, so a client that polls during a turn may never get to it.
        if (running.size > 0) reads.set(key, undefined);
        else if (!reads.has(key)) reads.set(key, message);
      }
      if (role === 'turn-completed') running.delete(turn);
      else if (turn && (turn.request ?? turn.started) === message) running.add(turn);
    }
    this.#requiredReads = new Set(reads.values());

    const opened = [...threads.values()].filter(({ opening }) => opening);
    const hasRaced = (thread: Thread) => duringTurn.has(thread.opening) && !hasFinishedTurn(thread);
    const ephemeral = opened.filter(({ isEphemeral }) => isEphemeral);
    this.#hasLastingThread = ephemeral.length < opened.length;
    const beside = this.#hasLastingThread ? ephemeral : [];
    this.#backgroundThreads = new Set(
      beside.filter((thread) => this.#isOfOtherClient || allowances.makesTitle || hasRaced(thread)),
    );
  }

  of(message: Message): Presence {
    const { kind, method, role, request, response, thread } = message;
    const isRequired = !this.#backgroundThreads.has(thread);
    const isStrict = this.#match.strict.some(
      (rule) => rule.path === undefined && (rule.method ?? method) === method,
    );
    if (request || isStrict) return { isRequired, isRead: false, keepsPlace: true };

    // Codex ignores a frame that is neither a request, a notification nor an answer to a request of its own.
    const isStray = kind === 'other' || kind === 'response';
    const isBackground =
      this.#match.background.includes(method) || this.#allowances.background.includes(method);
    const isOptional = isStray || isBackground || role === 'confirms-handshake';
    const isRead = kind === 'request' && isReadOnly(method);
    // Codex drops the requests that are pending when its input ends.
    const isUnanswered = kind === 'request' && !response && role !== 'handshake' && !startsTurn(role);
    if (!isOptional && !isRead && !isUnanswered) return { isRequired, isRead: false, keepsPlace: true };

    const isExcused =
      this.#isOfOtherClient ||
      this.#allowances.readsByChance ||
      (isRead && !this.#requiredReads.has(message));
    return {
      isRequired: isRequired && !isOptional && !isExcused,
      isRead: isRead && !isUnanswered,
      keepsPlace: false,
    };
  }

  /** Whether a known client sends such a request by chance, so that it need not match any recorded one. */
  isByChance({ method, params }: Frame): boolean {
    const { readsByChance, makesTitle } = this.#allowances;
    if (readsByChance && typeof method === 'string' && isReadOnly(method)) return true;
    const isEphemeral = roleOf(method) === 'opens-thread' && valueAt(params, 'ephemeral') === true;
    return makesTitle && isEphemeral && this.#hasLastingThread;
  }

  /** Whether an unrecorded frame only takes background work past the point at which the recording ended. */
  continuesBackground(frame: Frame): boolean {
    if (this.#allowances.background.includes(methodOf(frame) ?? '')) return true;
    const thread = this.#threads.get(threadIdOf(frame) ?? '');
    if (!thread || !this.#backgroundThreads.has(thread)) return false;
    return !hasFinishedTurn(thread) || roleOf(frame.method) === 'leaves-thread';
  }
}

function hasFinishedTurn({ turns }: Thread): boolean {
  return [...turns.values()].some(({ completed }) => completed);
}
