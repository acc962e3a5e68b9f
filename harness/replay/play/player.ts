import type { MatchConfig } from '../../config/config.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import type { RecordedProcess, Recording } from '../../recording/format.ts';
import type { Message } from '../../recording/messages.ts';
import type { Difference } from '../../wire/difference.ts';
import { idOf, kindOf, methodOf, type Frame } from '../../wire/frame.ts';
import { mapStrings, stringAt } from '../../wire/json.ts';
import { Aliases } from './aliases.ts';
import { LiveValues, type Binding } from '../match/live-values.ts';
import { Catalog } from '../match/catalog.ts';
import { blockersOf, complete, isReady, lineOf, type Cue, type Step } from '../plan/graph.ts';
import { Interchange } from './interchange.ts';
import { Matcher } from '../match/matcher.ts';
import type { Mismatch } from './mismatch.ts';
import { Outbox } from './outbox.ts';
import { errorFor, type Output } from './output.ts';
import { planOf } from '../plan/plan.ts';
import type { Privacy } from '../match/privacy.ts';
import { render } from './render.ts';
import type { Background } from '../plan/threads.ts';

export interface PlayerOptions {
  recording: Recording;
  match: MatchConfig;
  privacy: Privacy;
  /** Recorded folders, each with the live one that takes its place unless the client names another. */
  folders: Binding[];
}

/** What a client frame led to. */
export interface Reaction {
  outputs: Output[];
  mismatch?: Mismatch;
}

/** After a mismatch the verdict stands, and a full search for every further frame would take quadratic time. */
const SEARCH_WHEN_LOST = 3;

/** Replays one recorded process. Frames go in, outputs and mismatches come out; it has no clock and does no I/O. */
export class Player {
  readonly process: RecordedProcess;
  readonly matcher: Matcher;
  readonly aliases = new Aliases();
  /** The working directories that the client has named. */
  readonly directories = new Set<string>();
  readonly #values: LiveValues;
  readonly #background: Background;
  readonly #catalog: Catalog;
  readonly #outbox: Outbox;
  readonly #interchange: Interchange;
  #last: Step | undefined;
  /** There has been a mismatch. */
  #isLost = false;

  constructor(process: RecordedProcess, { recording, match, privacy, folders }: PlayerOptions) {
    const { nodes, openings, background } = planOf(process, match);
    this.#background = background;
    this.#values = new LiveValues(folders);
    this.matcher = new Matcher(recording, match, this.#values, privacy);
    this.#catalog = new Catalog(nodes);
    this.#outbox = new Outbox(nodes);
    this.#interchange = new Interchange(openings, this.matcher, this.#values, this.aliases);
    this.process = process;
  }

  /** The first frame that the client still has to send. */
  get awaited(): Step | undefined {
    return this.#catalog.awaited;
  }

  /** The client's latest request, if the recording has no response to it. */
  get unanswered(): Message | undefined {
    const last = this.#last;
    return last?.message.kind === 'request' && !last.reply ? last.message : undefined;
  }

  /** The line that the replay has reached. */
  get line(): number {
    const step = this.#catalog.awaited ?? this.#last;
    return step ? lineOf(step) : this.process.line;
  }

  /** Whether `relax` has anything to send. */
  get isWithholding(): boolean {
    return this.#outbox.isWithholding;
  }

  /** What the server writes before the client does. */
  start(): Output[] {
    return this.#render(this.#outbox.add([]));
  }

  /** Stops waiting for the client to keep to the file's order. Call it when the client has gone quiet. */
  relax(): Output[] {
    return this.#render(this.#outbox.relax());
  }

  /** A line that is not a frame. Codex skips it, but it counts as a change in the client unless it was recorded. */
  receiveLine(text: string): Reaction {
    const known = this.process.entries.some((entry) => entry.kind === 'note' && entry.note.stdin === text);
    return { outputs: [], mismatch: known ? undefined : { rule: 'bad-line', text, line: this.line } };
  }

  receive(live: Frame): Reaction {
    const frame = this.aliases.toRecorded(live);
    const found = this.#find(frame, this.#candidates(frame));
    if (found.step && found.bound) return { outputs: this.#play(found.step, frame, found.bound) };
    if (this.#isHarmless(frame)) return { outputs: [] };

    const outputs = this.relax();
    const reaction = this.#reconsider(live, found.step);
    return { ...reaction, outputs: outputs.concat(reaction.outputs) };
  }

  /** Looks further afield for a frame that no step of its own thread takes. `early` is one that would, later. */
  #reconsider(live: Frame, early: Step | undefined): Reaction {
    const frame = this.aliases.toRecorded(live);
    if (this.#isLost) return { outputs: [], mismatch: { rule: 'unexpected', live: frame, line: this.line } };

    const thread = threadIdOf(frame);
    const fits = (opening: Step) => this.#fits(this.aliases.toRecorded(live), opening);
    const exchange = thread === undefined ? undefined : this.#interchange.exchange(thread, fits);
    if (exchange) {
      if (exchange.reopened) this.#catalog.reopen(exchange.reopened);
      const unlocked = this.#render(this.#outbox.add(exchange.cues));
      const reaction = this.receive(live);
      return { ...reaction, outputs: unlocked.concat(reaction.outputs) };
    }
    // The config may allow the thread to differ, and an id that the server never saw is the client's own.
    const other = this.#find(frame, this.#catalog.namesakes(frame));
    if (other.step && other.bound) return { outputs: this.#play(other.step, frame, other.bound) };

    const mismatch = this.#mismatch(frame, early ?? other.step);
    this.#isLost = mismatch.rule !== 'unexpected' || !this.#background.continues(frame);
    if (this.#isLost) return { outputs: [], mismatch };
    return {
      outputs: [errorFor(idOf(frame), 'codex-tape: the recording ended before this background work did')],
    };
  }

  *#candidates(frame: Frame): Generator<Step> {
    const { next } = this.#outbox;
    if (next && isCopy(frame, next)) yield next;
    let left = this.#isLost ? SEARCH_WHEN_LOST : Infinity;
    for (const step of this.#catalog.candidates(frame)) {
      if (left-- === 0) return;
      yield step;
    }
  }

  /** The step that a frame matches. It is `bound` unless the frame has come too early. */
  #find(frame: Frame, candidates: Iterable<Step>): { step?: Step; bound?: Binding[] } {
    let early: Step | undefined;
    for (const step of candidates) {
      if (!isReady(step)) {
        if (!early && this.#differences(step, frame).length === 0) early = step;
        continue;
      }
      const bound = this.matcher.match(step.message.method, step.message.entry.frame, frame);
      if (bound) return { step, bound };
    }
    return { step: early };
  }

  /** Codex needs no `initialized`, so a recording may lack it. It also ignores an answer that is written twice. */
  #isHarmless(frame: Frame): boolean {
    const isGreeting = kindOf(frame) === 'notification' && methodOf(frame) === 'initialized';
    if (!isGreeting && kindOf(frame) !== 'response') return false;
    const recorded = this.#catalog.recordedLike(frame);
    if (isGreeting && recorded.length === 0) return true;
    return recorded.some((step) => step.done && this.#differences(step, frame).length === 0);
  }

  /** Whether a frame matches a step that waits for nothing but its thread's opening. */
  #fits(frame: Frame, opening: Step): boolean {
    return [...this.#catalog.candidates(frame)].some(
      (step) =>
        blockersOf(step).every((blocker) => blocker === opening) &&
        this.#differences(step, frame).length === 0,
    );
  }

  #play(step: Step, frame: Frame, bound: Binding[]): Output[] {
    const withheld = this.#outbox.next === step ? [] : this.relax();
    const isRepeat = step.done;
    step.live = frame;
    this.#last = step;
    const cwd = stringAt(frame.params, 'cwd');
    if (cwd !== undefined && step.role !== 'read') this.directories.add(cwd);
    this.#interchange.played(step, bound);
    const cues = isRepeat && step.reply ? [step.reply] : this.#outbox.add(complete(step));
    return withheld.concat(this.#render(cues));
  }

  #mismatch(live: Frame, early: Step | undefined): Mismatch {
    const blocker = early && blockersOf(early)[0];
    if (early && blocker) {
      const differences =
        blocker.message.method === early.message.method ? this.#differences(blocker, live) : [];
      const shown = this.#inRecordedTerms(live, differences);
      return {
        rule: 'too-early',
        recorded: early.message,
        awaited: blocker.message,
        live: shown,
        differences,
      };
    }
    const [nearest] = this.#catalog
      .rivals(live)
      .map((step) => ({ step, differences: this.#differences(step, live) }))
      .sort(
        (a, b) =>
          Number(isReady(b.step)) - Number(isReady(a.step)) || a.differences.length - b.differences.length,
      );
    if (!nearest) return { rule: 'unexpected', live, line: this.line };
    const { step, differences } = nearest;
    return {
      rule: 'differs',
      recorded: step.message,
      live: this.#inRecordedTerms(live, differences),
      differences,
    };
  }

  /** Keeps a folder or an id that may differ from standing out in a diff, unless it is the difference. */
  #inRecordedTerms(live: Frame, differences: Difference[]): Frame {
    const recorded = new Set(differences.map(({ before }) => before));
    return mapStrings(live, (text) => {
      const restored = this.#values.restore(text);
      return recorded.has(restored) ? text : restored;
    });
  }

  #differences({ message }: Step, frame: Frame) {
    return this.matcher.explain(message.method, message.entry.frame, frame);
  }

  #render(cues: Cue[]): Output[] {
    return render(cues, this.aliases, this.#values);
  }
}

/** A request that comes just as it was recorded needs no search. */
function isCopy(frame: Frame, { message }: Step): boolean {
  const { method, params } = message.entry.frame;
  const isAlike = message.kind === 'request' && kindOf(frame) === 'request' && frame.method === method;
  return isAlike && JSON.stringify(frame.params) === JSON.stringify(params);
}
