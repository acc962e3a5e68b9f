import { opensThread, startsTurn } from '../../protocol/roles.ts';
import type { FrameIndex } from '../plan/frame-index.ts';
import type { ClientNode, Node, ServerNode } from '../plan/graph.ts';
import type { Progress } from './progress.ts';

/**
 * The recorded requests that an edit has answered with an error, so that the player never got them. The client may
 * send such a request again, go on without it, or give up.
 */
export class Refusals {
  readonly #frames: FrameIndex;
  readonly #progress: Progress;
  /** The client has not sent these again. */
  readonly #refused = new Set<ClientNode>();
  /** The refused requests, and every node that waits for one. */
  readonly #excused = new Set<Node>();
  /** They count as done, so that what comes after them can go on, but nothing that they cause is sent. */
  readonly #skipped = new Set<ClientNode>();
  #suppressed: ServerNode[] = [];

  constructor(frames: FrameIndex, progress: Progress) {
    this.#frames = frames;
    this.#progress = progress;
  }

  /** Refuses the first of the frames equal to `match` that is still open. Returns the nodes that this completes. */
  add(match: ClientNode): ServerNode[] {
    const node = this.#firstOpenLike(match);
    if (!node) return [];
    this.#refuse(node);
    return holdsUpOthers(node) && this.#progress.isReady(node) ? this.#skip(node) : [];
  }

  has(node: ClientNode): boolean {
    return this.#refused.has(node);
  }

  /** Whether the client need not send a frame. */
  excuses(node: ClientNode): boolean {
    if (this.#refused.size === 0) return false;
    const isAfterExcused =
      !node.presence.keepsPlace && node.after !== undefined && this.#excused.has(node.after);
    return isAfterExcused || this.#excused.has(node) || isCausedBy(node, this.#refused);
  }

  /** The skipped requests with a method that the client may still send again. */
  retriable(method: unknown): ClientNode[] {
    if (this.#skipped.size === 0) return [];
    return [...this.#skipped].filter((node) => node.message.method === method && holdsUpOthers(node));
  }

  /** Skips all that keeps `node` from being ready, if refused requests are the only reason. */
  clearWayFor(node: ClientNode): ServerNode[] | undefined {
    if (this.#refused.size === 0 || isCausedBy(node, this.#refused)) return undefined;
    const blockers = this.#progress.blockersOf(node);
    const isRefused = (blocker: ClientNode) =>
      this.#refused.has(blocker) || isCausedBy(blocker, this.#refused);
    return blockers.length > 0 && blockers.every(isRefused)
      ? blockers.flatMap((blocker) => this.#skip(blocker))
      : undefined;
  }

  /**
   * Takes notice that a refused request has come after all, and returns its frames that were suppressed. The client may also
   * have gone on to a later request that is equal, so the refusal passes to that one, or to `heir`.
   */
  withdraw(node: ClientNode, heir?: ClientNode): ServerNode[] {
    heir ??= this.#firstOpenLike(node);
    const rest = [...this.#refused, ...(heir ? [heir] : [])].filter((other) => other !== node);
    this.#refused.clear();
    this.#excused.clear();
    for (const other of rest) this.#refuse(other);

    if (!this.#skipped.delete(node)) return [];
    const suppressed = this.#suppressed;
    this.#suppressed = [];
    return suppressed;
  }

  /** Takes out the frames that a skipped request would have caused. */
  filter(nodes: ServerNode[]): ServerNode[] {
    if (this.#skipped.size === 0) return nodes;
    return nodes.filter((node) => !isCausedBy(node, this.#skipped) || !this.#suppressed.push(node));
  }

  #firstOpenLike(node: ClientNode): ClientNode | undefined {
    return this.#frames
      .groupOf(node)
      .find((other) => !this.#progress.live.has(other) && !this.#refused.has(other));
  }

  #refuse(request: ClientNode): void {
    this.#refused.add(request);
    const reached: Node[] = [request];
    for (const node of reached) {
      if (this.#excused.has(node)) continue;
      this.#excused.add(node);
      for (const dependent of node.dependents) reached.push(dependent);
    }
  }

  #skip(node: ClientNode): ServerNode[] {
    this.#skipped.add(node);
    return this.#progress.complete(node);
  }
}

/**
 * Whether server frames that a request does not cause may wait for it, as the rest of a turn waits for a steer. Such
 * a request is skipped at once. Any other stays as it is until the client sends it again or goes past it.
 */
function holdsUpOthers({ message, presence }: ClientNode): boolean {
  const { role, turn } = message;
  const ownsWhatFollows =
    role === 'handshake' ||
    role === 'resumes-thread' ||
    role === 'interrupts-turn' ||
    opensThread(role) ||
    (startsTurn(role) && turn?.request === message && turn.started !== undefined);
  return presence.keepsPlace && !ownsWhatFollows;
}

function isCausedBy(node: ClientNode | ServerNode, requests: Set<ClientNode>): boolean {
  for (let { cause } = node; cause; cause = cause.cause) if (requests.has(cause)) return true;
  return false;
}
