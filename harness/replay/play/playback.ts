import { INHERITS_DIRECTORY } from '../../protocol/client-traffic.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import { isAbsolutePath } from '../../wire/file-path.ts';
import { idOf, type Frame } from '../../wire/frame.ts';
import { stringAt } from '../../wire/json.ts';
import type { Binding } from '../match/live-values.ts';
import type { Matcher } from '../match/matcher.ts';
import { lineOf, type ClientNode, type ServerNode } from '../plan/graph.ts';
import type { Plan } from '../plan/plan.ts';
import type { Aliases } from './aliases.ts';
import { differs, tooEarly } from './diagnose.ts';
import { ExpectedFrames } from './expected-frames.ts';
import { Finder } from './finder.ts';
import type { Mismatch } from './mismatch.ts';
import { Outbox } from './outbox.ts';
import { errorFor, type Output } from './output.ts';
import { Progress } from './progress.ts';
import { Refusals } from './refusals.ts';
import { Renderer } from './render.ts';
import { ThreadSwapper } from './thread-swapper.ts';

/** What a client frame led to. */
export interface Reaction {
  outputs: Output[];
  mismatch?: Mismatch;
}

/** What a player has before it needs a plan. */
export interface PlaybackContext {
  matcher: Matcher;
  aliases: Aliases;
  misplaced: Binding | undefined;
  directories: Set<string>;
  process: { line: number };
}

/** After a mismatch the verdict stands, and a full search for every further frame would take quadratic time. */
const CANDIDATES_AFTER_MISMATCH = 3;

/** One client's way through a plan. */
export class Playback {
  /** The node of the client's latest frame. */
  last: ClientNode | undefined;
  readonly #plan: Plan;
  readonly #context: PlaybackContext;
  readonly #progress: Progress;
  readonly #expected: ExpectedFrames;
  readonly #refusals: Refusals;
  readonly #finder: Finder;
  readonly #outbox: Outbox;
  readonly #swapper: ThreadSwapper;
  readonly #renderer: Renderer;
  #hasMismatch = false;
  /** The server's own end is due, and waits for the client's last required frames. */
  #isEnding = false;

  constructor(plan: Plan, context: PlaybackContext) {
    const { matcher, aliases } = context;
    const progress = new Progress(plan);
    this.#plan = plan;
    this.#context = context;
    this.#progress = progress;
    this.#refusals = new Refusals(plan.frames, progress);
    this.#expected = new ExpectedFrames(plan, progress, this.#refusals);
    this.#finder = new Finder(plan, progress, this.#expected, matcher);
    this.#outbox = new Outbox(plan, progress);
    this.#swapper = new ThreadSwapper(plan, progress, matcher, aliases);
    this.#renderer = new Renderer(progress, aliases, matcher.values);
  }

  get awaited(): ClientNode | undefined {
    return this.#expected.awaited;
  }

  get line(): number {
    const node = this.awaited ?? this.last;
    return node ? lineOf(node) : this.#context.process.line;
  }

  get isWithholding(): boolean {
    return this.#outbox.isWithholding;
  }

  start(): Output[] {
    return this.#send(this.#plan.roots.flatMap((node) => this.#progress.complete(node)));
  }

  relax(): Output[] {
    return this.#render(this.#outbox.relax());
  }

  receive(live: Frame): Reaction {
    const frame = this.#context.aliases.toRecorded(live);
    const limit = this.#hasMismatch ? CANDIDATES_AFTER_MISMATCH : Infinity;
    const found =
      this.#finder.copyOf(this.#outbox.next, frame) ??
      this.#finder.among(this.#refusals.retriable(frame.method), frame) ??
      this.#finder.among(this.#expected.candidates(frame), frame, limit);
    if (found?.bound) return this.#accept(found.node, frame, found.bound);
    if (this.#finder.isIgnored(frame)) return { outputs: [] };
    return after(this.relax(), this.#searchFurther(live, frame, found?.node));
  }

  answeredElsewhere(request: Frame): Output[] {
    const node = this.#finder.anywhere(this.#context.aliases.toRecorded(request));
    if (!node) return [];
    const withheld = this.relax();
    if (node.presence.isRead) this.#expected.markServed(node);
    return withheld.concat(this.#send(node.presence.isRead ? [] : this.#refusals.add(node)));
  }

  /** For a frame that no node of its own thread takes now. `early` is a node that would take it later. */
  #searchFurther(live: Frame, frame: Frame, early: ClientNode | undefined): Reaction {
    if (this.#hasMismatch)
      return { outputs: [], mismatch: { rule: 'unexpected', live: frame, line: this.line } };

    const thread = threadIdOf(frame);
    const fits = (opening: ClientNode) =>
      this.#finder.fitsAfter(opening, this.#context.aliases.toRecorded(live));
    const swap = thread === undefined ? undefined : this.#swapper.swap(thread, fits);
    if (swap) {
      if (swap.requests) {
        this.#expected.reopen(swap.requests.reopened);
        this.#withdrawRefusal(swap.requests.taken, swap.requests.reopened);
      }
      return after(this.#send(swap.completed), this.receive(live));
    }
    const skipped = early && this.#refusals.clearWayFor(early);
    if (skipped) return after(this.#send(skipped), this.receive(live));
    // The config may allow the thread to differ, and an id that the server never saw is the client's own.
    const other = this.#finder.among(this.#expected.inAnyThread(frame), frame);
    if (other?.bound) return this.#accept(other.node, frame, other.bound);

    const mismatch = this.#diagnose(frame, early ?? other?.node);
    const { rules } = this.#plan;
    if (rules.isByChance(frame) || (mismatch.rule === 'unexpected' && rules.continuesBackground(frame))) {
      return {
        outputs: [errorFor(idOf(frame), 'codex-tape: the recording does not hold this background work')],
      };
    }
    this.#hasMismatch = true;
    return { outputs: [], mismatch };
  }

  #diagnose(live: Frame, early: ClientNode | undefined): Mismatch {
    const { matcher } = this.#context;
    const blocker = early && this.#progress.blockersOf(early)[0];
    if (early && blocker) return tooEarly(live, early, blocker, matcher);
    return (
      differs(live, this.#expected.nearest(live), this.#progress, matcher) ?? {
        rule: 'unexpected',
        live,
        line: this.line,
      }
    );
  }

  /** A request that names no folder works in the launch's, so only now does it matter where that is. */
  #accept(node: ClientNode, frame: Frame, bound: Binding[]): Reaction {
    const { misplaced } = this.#context;
    if (
      !misplaced ||
      !INHERITS_DIRECTORY.has(frame.method) ||
      isAbsolutePath(stringAt(frame.params, 'cwd') ?? '')
    ) {
      return { outputs: this.#play(node, frame, bound) };
    }
    this.#hasMismatch = true;
    return { outputs: [], mismatch: { rule: 'misplaced', recorded: node.message, folders: misplaced } };
  }

  #play(node: ClientNode, frame: Frame, bound: Binding[]): Output[] {
    const { isRead } = node.presence;
    const isNext = this.#outbox.next === node;
    const withheld = isNext ? [] : this.relax();
    const isRepeat = this.#progress.isDone(node);
    this.#progress.live.set(node, frame);
    this.last = node;
    if (isRead && !isNext) this.#expected.markServed(node);
    const cwd = isRead ? undefined : stringAt(frame.params, 'cwd');
    if (cwd !== undefined) this.#context.directories.add(cwd);
    this.#swapper.played(node, bound);
    const suppressed = this.#withdrawRefusal(node);
    const again = isRead && node.reply ? [node.reply] : suppressed;
    const outputs = isRepeat ? this.#render(again) : this.#send(this.#progress.complete(node));
    return withheld.length === 0 ? outputs : withheld.concat(outputs);
  }

  #withdrawRefusal(node: ClientNode, heir?: ClientNode): ServerNode[] {
    if (!this.#refusals.has(node)) return [];
    this.#expected.reconsiderFrom(node);
    return this.#refusals.withdraw(node, heir);
  }

  #send(completed: ServerNode[]): Output[] {
    return this.#render(this.#outbox.add(completed));
  }

  #render(due: ServerNode[]): Output[] {
    const { end } = this.#plan;
    let nodes = this.#refusals.filter(due);
    if (end) {
      this.#isEnding ||= nodes.includes(end);
      nodes = nodes.filter((node) => node !== end);
      if (this.#isEnding && !this.awaited) {
        this.#isEnding = false;
        nodes.push(end);
      }
    }
    return this.#renderer.render(nodes);
  }
}

function after(earlier: Output[], reaction: Reaction): Reaction {
  return { ...reaction, outputs: earlier.concat(reaction.outputs) };
}
