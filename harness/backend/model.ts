import { stringAt, type JsonObject } from '../wire/json.ts';
import { Tasks } from './agents.ts';
import { callOf, Handles } from './calls.ts';
import { ASK_AGAIN, isFailure, type NumberedStep } from './events.ts';
import { Gates } from './gates.ts';
import { isOptional, isRefusal, missedSteps, type TurnState } from './missed.ts';
import { Progress } from './progress.ts';
import { Replies } from './replies.ts';
import { asksToCompact, bringsReport, countPrompts, promptOf, resultOf, threadOf } from './request.ts';
import { checkReply } from './script-file.ts';
import { PIXEL, type Gate, type Reply, type Script, type Step } from './script.ts';

/** What the model says when no reply fits. */
export const DEFAULT_MESSAGE = 'This is a scripted reply from codex-tape.';

/** What a scenario can do with the scripted model. */
export interface Model {
  /** Queues the reply to one turn. */
  reply(...steps: Step[]): void;
  /** Queues the reply to a prompt that contains `text`. */
  replyTo(text: string, ...steps: Step[]): void;
  /** A new closed gate, to put among the steps or between the parts of a text. */
  gate(): Gate;
  open(gate: Gate | string): void;
  /** Opens a gate after a steer. Some releases drop the stream for new input, and this lets them do so first. */
  openAfterInput(gate: Gate | string): Promise<void>;
  /** The body of each request that Codex made, which shows what the model was told. */
  readonly requests: readonly JsonObject[];
}

/** One response of the model. */
export interface Served {
  turn: string | undefined;
  steps: NumberedStep[];
  /** It goes on with a reply that an earlier response began. */
  continues: boolean;
}

/** Decides what to answer to each model request. It splits a reply into responses at each tool call and failure. */
export class ScriptedModel implements Model {
  readonly requests: JsonObject[] = [];
  readonly served: Served[] = [];
  /** The prompts that no reply fitted. */
  readonly unscripted: string[] = [];
  readonly #replies = new Replies();
  readonly #gates = new Gates();
  readonly #progress = new Progress();
  readonly #tasks = new Tasks(this.#progress);
  readonly #turns = new Map<string, TurnState>();
  readonly #handles = new Map<string, Handles>();
  #newest: TurnState | undefined;

  constructor(script: Script = []) {
    for (const reply of script) this.add(reply);
  }

  /** Queues a reply that needs no check. */
  add(reply: Reply): void {
    this.#replies.add(reply);
  }

  reply(...steps: Step[]): void {
    this.add(checkReply({ steps }));
  }

  replyTo(when: string, ...steps: Step[]): void {
    this.add(checkReply({ when, steps }));
  }

  gate(): Gate {
    return { gate: this.#gates.create() };
  }

  open(gate: Gate | string): void {
    this.#gates.open(nameOf(gate));
  }

  openAfterInput(gate: Gate | string): Promise<void> {
    return this.#gates.openUnlessAbandoned(nameOf(gate));
  }

  /** Settles once a stream has arrived at the gate. */
  reached(gate: Gate | string): Promise<void> {
    return this.#gates.reached(nameOf(gate));
  }

  opened({ gate }: Gate, hungUp?: Promise<unknown>): Promise<void> {
    return this.#gates.pass(gate, hungUp);
  }

  /** Forgets the replies that have not been used. */
  discard(): void {
    this.#replies.discardUnused();
  }

  /** A listener for the stdout of one Codex process, from which the model learns what became of its steps. */
  watch(): (bytes: Buffer) => void {
    return this.#progress.watch();
  }

  /** One sentence for each scripted step that did not happen. */
  problems(): string[] {
    return [...new Set([...this.#turns.values()].flatMap((turn) => missedSteps(turn, this.#progress)))];
  }

  /** The newest request, for a scenario that records it. A refused call of that turn is then on record, and no problem. */
  observe(): JsonObject | undefined {
    if (this.#newest) this.#newest.isObserved = true;
    return this.requests.at(-1);
  }

  /** The PNG, in base64, that the script has for the prompt of an image. */
  image(prompt: string | undefined): string {
    const given = this.served
      .flatMap(({ steps }) => steps)
      .flatMap(({ step }) => ('generateImage' in step && step.generateImage === prompt ? [step.png] : []));
    return given.at(-1) ?? PIXEL;
  }

  /** The steps of one response: up to and including the next tool call or failure. */
  respond(request: JsonObject, turnId: string | undefined): NumberedStep[] {
    this.requests.push(request);
    const thread = threadOf(request);
    const own = this.#turnOf(thread, turnId);
    this.#newest = own;
    // A compaction in mid-turn drops the result of the last call from the history, so that is read first.
    this.#readResult(own, request);
    const turn = asksToCompact(request) ? this.#turnOf(`${thread} compaction`, turnId) : own;

    const continued = this.#continuation(turn, request);
    turn.rest = continued ?? this.#newReply(turn, request);
    turn.prompts = countPrompts(request);
    const steps = this.#nextResponse(turn, request);
    turn.responses.push(steps);
    this.#tasks.follow(turn, steps);
    this.served.push({ turn: turnId, steps, continues: continued !== undefined });
    return steps;
  }

  #readResult(turn: TurnState, request: JsonObject): void {
    const last = turn.responses.at(-1)?.at(-1);
    const callId = stringAt(last?.call, 'call_id');
    if (!last || callId === undefined || turn.results.has(last)) return;
    const result = resultOf(request, callId);
    if (result === undefined) return;
    turn.results.set(last, result);
    this.#handlesOf(turn).learn(last.step, callId, result);

    // A slow MCP server may have become ready just after Codex listed its tools, so the call gets a second try.
    const { step } = last;
    if (!('mcp' in step) || isOptional(step) || !isRefusal(result) || this.#progress.hasItem(callId)) return;
    const tries = turn.responses.flat().filter(({ id }) => id === last.id).length;
    if (tries === 1 && this.#progress.wasSlow(turn.thread, step.mcp.server)) turn.rest.unshift(last);
  }

  #continuation({ responses, results, rest }: TurnState, request: JsonObject): NumberedStep[] | undefined {
    const last = responses.at(-1)?.at(-1);
    if (!last) return undefined;
    if (results.has(last) || last.step === ASK_AGAIN) return rest;
    if (!isFailure(last.step)) return undefined;
    if (rest.length > 0) return rest;
    // After a 401 Codex renews its login and asks again, which the next reply answers.
    const isLogin = 'http' in last.step && last.step.http.status === 401;
    return (isLogin && this.#replies.takeFor(promptOf(request))) || [last];
  }

  #newReply(turn: TurnState, request: JsonObject): NumberedStep[] {
    if (asksToCompact(request)) {
      return this.#replies.takeCompaction() ?? [{ step: { compact: true }, id: 'compaction' }];
    }
    // Codex asks once more when the report of a sub-agent arrives during the last response.
    if (turn.responses.length > 0 && countPrompts(request) === turn.prompts && bringsReport(request))
      return [];

    const prompt = promptOf(request);
    const task = this.#tasks.take(request);
    const steps = task?.steps ??
      this.#replies.takeFor(prompt) ?? [
        { step: { say: DEFAULT_MESSAGE }, id: `default_${this.unscripted.push(prompt)}` },
      ];
    return task ? [this.#gateUntil(task.due), ...steps] : steps;
  }

  #nextResponse(turn: TurnState, request: JsonObject): NumberedStep[] {
    const steps: NumberedStep[] = [];
    for (let next; (next = turn.rest[0]);) {
      const { step, id } = next;
      // Codex leaves out a server that is still starting, and lists its tools anew for each request.
      const startup =
        'mcp' in step && !isOptional(step) && this.#progress.startupOf(turn.thread, step.mcp.server);
      if (startup) return [...steps, this.#gateUntil(startup), { step: ASK_AGAIN, id: 'again' }];

      const call = callOf(step, id, request, this.#handlesOf(turn));
      turn.rest.shift();
      steps.push({ step, id, call });
      if (call || isFailure(step)) break;
    }
    return steps;
  }

  #gateUntil(event: Promise<void>): NumberedStep {
    const gate = this.gate();
    void event.then(() => this.open(gate));
    return { step: gate, id: 'held' };
  }

  #turnOf(thread: string, id: string | undefined): TurnState {
    const key = `${thread} ${id}`;
    const turn = this.#turns.get(key) ?? {
      id,
      thread,
      responses: [],
      results: new Map(),
      rest: [],
      prompts: 0,
    };
    this.#turns.set(key, turn);
    return turn;
  }

  #handlesOf({ thread }: TurnState): Handles {
    const handles = this.#handles.get(thread) ?? new Handles();
    this.#handles.set(thread, handles);
    return handles;
  }
}

function nameOf(gate: Gate | string): string {
  return typeof gate === 'string' ? gate : gate.gate;
}
