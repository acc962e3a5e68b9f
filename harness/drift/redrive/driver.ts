import { setTimeout } from 'node:timers/promises';
import type { Step } from '../../backend/script.ts';
import type { Message } from '../../conversation/model.ts';
import { TOOL_ARGUMENTS } from '../../protocol/resend.ts';
import type { Stage } from '../../record/stage.ts';
import type { Frame } from '../../wire/frame.ts';
import { isObject } from '../../wire/json.ts';
import type { Action } from './actions.ts';
import { LiveValues } from './live-values.ts';
import { outlineOf, type Outline } from './outline.ts';
import { madeUpTokens } from './sanitise.ts';
import type { Session } from './session.ts';
import type { Hold, Progress } from './turn.ts';

/** A release that cannot be told to close a thread at once gives no sign of that, so the wait has a limit. */
const CLOSE_MS = 2000;

/** Sends a recording's client frames to a fresh Codex, with this run's ids and paths. */
export class Driver {
  /** How each action went. One that needed something which an earlier one did not get is missing. */
  readonly outlines = new Map<Action, Outline>();
  /** The action that is being performed, or at which the run stopped. */
  current: Action | undefined;
  readonly values: LiveValues;
  readonly #stage: Stage;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.values = new LiveValues(stage.workspace);
  }

  async perform(session: Session, action: Action): Promise<void> {
    const { message, frame } = action;
    if (this.values.needsLostValue(message)) return this.values.lose(message);
    if (message.kind !== 'request') return void session.send(this.values.translate(frame));
    this.current = action;
    this.outlines.set(action, await new Exchange(this.#stage, this.values, session, action).run());
    this.current = undefined;
  }
}

/** One request, and the turn or the command that it starts. */
class Exchange {
  readonly #model: Stage['model'];
  readonly #values: LiveValues;
  readonly #session: Session;
  readonly #action: Action;
  readonly #holds: Hold[];
  readonly #answers: Message[];
  readonly #modelRequestsBefore: number;
  readonly #progress: Progress = { deltas: 0, commands: 0, questions: 0 };
  readonly #asked: string[] = [];
  #request!: Message;
  /** The question that is left open while a mid-turn request is sent. */
  #heldQuestion: Message | undefined;
  #end: Message | undefined;
  #hasOutput = false;
  #onClosed = () => {};

  constructor({ model }: Stage, values: LiveValues, session: Session, action: Action) {
    this.#model = model;
    this.#values = values;
    this.#session = session;
    this.#action = action;
    this.#holds = [...(action.turn?.holds ?? [])];
    this.#answers = [...action.questions];
    this.#modelRequestsBefore = model.requests.length;
  }

  async run(): Promise<Outline> {
    const { message, frame, turn, meanwhile = [], closesThread } = this.#action;
    const closed = new Promise<void>((resolve) => (this.#onClosed = resolve));
    if (turn) this.#model.discard();
    for (const steps of turn?.replies ?? [])
      this.#model.add({ steps: steps.map((step) => this.#confined(step)) });
    this.#session.listener = (live) => this.#hear(live);
    this.#request = this.#session.send(this.#values.translate(frame));
    for (const recorded of meanwhile) await this.#followCommand(recorded);
    const response = await this.#session.responseTo(this.#request);
    this.#values.learn(message, response);
    if (closesThread) await Promise.race([closed, setTimeout(CLOSE_MS, undefined, { ref: false })]);
    if (!turn || response.error !== undefined) return outlineOf(response, this.#asked);

    const hasEnded = () => (this.#end ??= this.#request.turn?.completed) !== undefined;
    for (let hold; (hold = this.#holds[0]);) {
      const next = hold;
      await this.#session.until('the end of the turn', () => hasEnded() || this.#hasReached(next));
      if (hasEnded() || !(await this.#interject(hold, hasEnded))) break;
    }
    await this.#session.until('the end of the turn', hasEnded);
    this.#values.learnAgents(turn.recorded, this.#end?.turn);
    return outlineOf(response, this.#asked, this.#end?.turn);
  }

  #hear(live: Message): void {
    const { kind, role, thread, item, method } = live;
    const isOwn =
      thread === undefined || thread === this.#request.thread || thread === this.#request.turn?.thread;
    if (role === 'client-command-output') this.#hasOutput = true;
    if (isOwn && role === 'thread-closed') this.#onClosed();
    if (isOwn && role === 'message-delta') this.#progress.deltas++;
    if (isOwn && role === 'item-started' && item?.type === 'commandExecution') this.#progress.commands++;
    if (isOwn && role === 'turn-completed') this.#end ??= live;
    if (kind !== 'request') return;
    this.#asked.push(method);
    if (isOwn) this.#progress.questions++;
    if (isOwn && this.#holds[0]?.at.questions === this.#progress.questions) this.#heldQuestion = live;
    else this.#answer(live);
  }

  #hasReached({ at }: Hold): boolean {
    return Object.entries(at).every(([what, count]) => this.#progress[what as keyof Progress] >= count);
  }

  /** Sends a mid-turn request again. Returns whether the turn was still running. */
  async #interject({ request, gate }: Hold, hasEnded: () => boolean): Promise<boolean> {
    if (gate) {
      const ended = this.#session.until('the end of the turn', hasEnded);
      ended.catch(() => {});
      await Promise.race([this.#model.reached(gate), ended]);
      // No frame says that Codex has read all that the model sent before the gate.
      await this.#session.quiet();
      if (hasEnded()) return false;
    }
    const question = this.#heldQuestion;
    this.#holds.shift();
    const { error } = await this.#send(request);
    const goesOn = error !== undefined || request.role !== 'interrupts-turn';
    const isStillHeld = this.#holds[0]?.at.questions !== undefined && this.#hasReached(this.#holds[0]);
    if (question && question === this.#heldQuestion && !isStillHeld) {
      this.#heldQuestion = undefined;
      if (goesOn) this.#answer(question);
    }
    if (gate && error !== undefined) this.#model.open(gate);
    else if (gate && goesOn) await this.#model.openAfterInput(gate);
    return true;
  }

  async #followCommand(recorded: Message): Promise<void> {
    const hasEnded = () => this.#request.response !== undefined;
    if (recorded.entry.kind === 'server')
      await this.#session.until("a command's output", () => this.#hasOutput || hasEnded());
    else if (recorded.role === 'feeds-command' || recorded.role === 'ends-command')
      await this.#send(recorded);
  }

  async #send(recorded: Message): Promise<Frame> {
    const response = await this.#session.responseTo(
      this.#session.send(this.#values.translate(recorded.entry.frame)),
    );
    this.#values.learn(recorded, response);
    return response;
  }

  #answer(question: Message): void {
    this.#session.answer(question, this.#answerTo(question));
  }

  /** The recorded answer. A new approval request is granted, so that the rest of the turn stays comparable. */
  #answerTo({ method, role }: Message): Pick<Frame, 'result' | 'error'> {
    const isApproval = method.endsWith('Approval');
    // Only what our own model asks for is known to be harmless.
    if (isApproval && this.#model.requests.length === this.#modelRequestsBefore)
      return { result: { decision: 'decline' } };
    const index = this.#answers.findIndex((recorded) => recorded.method === method);
    const { result, error } =
      (index < 0 ? undefined : this.#answers.splice(index, 1)[0]?.response?.entry.frame) ?? {};
    if (role === 'asks-for-tokens' && isObject(result))
      return { result: { ...result, ...madeUpTokens(result) } };
    if ((result ?? error) !== undefined) return this.#values.translate({ result, error });
    if (isApproval) return { result: { decision: 'accept' } };
    return { error: { code: -32601, message: 'The recording has no answer to this.' } };
  }

  /** The paths for which a built-in tool asks permission are moved into the workspace, as in the answer. */
  #confined(step: Step): Step {
    if (step.steps) return { ...step, steps: step.steps.map((own) => this.#confined(own)) };
    if (!isObject(step.arguments) || step.tool === undefined || !TOOL_ARGUMENTS.has(step.tool)) return step;
    return { ...step, arguments: this.#values.translate({ params: step.arguments }).params };
  }
}
