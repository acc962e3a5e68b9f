import { roleOf } from '../../protocol/roles.ts';
import { kindOf, type Frame } from '../../wire/frame.ts';
import { isEqualJson, isObject } from '../../wire/json.ts';
import type { Binding } from '../match/live-values.ts';
import type { Matcher } from '../match/matcher.ts';
import type { ClientNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import { differencesFrom } from './diagnose.ts';
import type { ExpectedFrames } from './expected-frames.ts';
import type { Progress } from './progress.ts';

/** A node that a frame matches. It has no `bound` if the frame has come too early. */
export interface Found {
  node: ClientNode;
  bound?: Binding[];
}

/** Finds the recorded frame that a live one stands for. */
export class Finder {
  readonly #plan: Plan;
  readonly #progress: Progress;
  readonly #expected: ExpectedFrames;
  readonly #matcher: Matcher;

  constructor(plan: Plan, progress: Progress, expected: ExpectedFrames, matcher: Matcher) {
    this.#plan = plan;
    this.#progress = progress;
    this.#expected = expected;
    this.#matcher = matcher;
  }

  /** A frame that comes just as it was recorded needs no search. */
  copyOf(next: ClientNode | undefined, frame: Frame): Found | undefined {
    if (!next || next.message.kind === 'response') return undefined;
    const { method, entry } = next.message;
    if (frame.method !== method || kindOf(frame) !== next.message.kind) return undefined;
    return isEqualJson(frame.params, entry.frame.params) ? this.among([next], frame) : undefined;
  }

  /** Tries at most `limit` of the candidates. */
  among(candidates: Iterable<ClientNode>, frame: Frame, limit = Infinity): Found | undefined {
    let early: Found | undefined;
    for (const node of candidates) {
      if (limit-- === 0) break;
      if (this.#progress.isReady(node)) {
        const bound = this.#matcher.match(node.message.method, node.message.entry.frame, frame);
        if (bound) return { node, bound };
      } else if (!early && this.fits(node, frame)) {
        early = { node };
      }
    }
    return early;
  }

  /** The node that a request stands for, whether it may come now or not, and on whichever thread it has landed. */
  anywhere(request: Frame): ClientNode | undefined {
    const { params } = request;
    const onThreadOf = ({ message }: ClientNode) =>
      isObject(params) && message.named
        ? { ...request, params: { ...params, threadId: message.named.id } }
        : request;
    for (const node of this.#expected.candidates(request)) if (this.fits(node, request)) return node;
    return this.#expected.inAnyThread(request).find((node) => this.fits(node, onThreadOf(node)));
  }

  /** Like a match, but it binds nothing. */
  fits(node: ClientNode, frame: Frame): boolean {
    return differencesFrom(node, frame, this.#matcher).length === 0;
  }

  /** Whether a frame matches a node that waits for nothing but the opening of its thread. */
  fitsAfter(opening: ClientNode, frame: Frame): boolean {
    return [...this.#expected.candidates(frame)].some(
      (node) =>
        this.#progress.blockersOf(node).every((blocker) => blocker === opening) && this.fits(node, frame),
    );
  }

  /** Codex needs no `initialized`, so a recording may lack it. It also ignores an answer that is written twice. */
  isIgnored(frame: Frame): boolean {
    const isConfirmation = kindOf(frame) === 'notification' && roleOf(frame.method) === 'confirms-handshake';
    if (!isConfirmation && kindOf(frame) !== 'response') return false;
    const recorded = this.#plan.frames.like(frame)?.nodes;
    return recorded?.some((node) => this.#progress.isDone(node) && this.fits(node, frame)) ?? isConfirmation;
  }
}
