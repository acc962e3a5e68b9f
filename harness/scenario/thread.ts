import type { AnswerTo, IfDeclared, ParamsWithout, ServerRequestMethod } from '../protocol/declared.ts';
import { methodFor, roleOf } from '../protocol/roles.ts';
import { kindOf, methodOf } from '../wire/frame.ts';
import type { Json, JsonObject } from '../wire/json.ts';
import { Scope, type Outcome, type Session } from './scope.ts';

/** A prompt, or the protocol's own list of inputs. */
export type Input = string | InputList;

type TurnParams = ParamsWithout<'turn/start', 'threadId' | 'input'>;
type InputList = IfDeclared<NonNullable<TurnParams['input']>, JsonObject[]>;

/** A turn as `turn/completed` reports it. */
export interface FinishedTurn {
  id: string;
  status: string;
  error: { message: string; codexErrorInfo?: Json } | null;
}

export class Thread extends Scope<'threadId'> {
  readonly id: string;

  constructor(session: Session, id: string) {
    super(session, id);
    this.id = id;
  }

  /** Starts a turn. It returns on the response, which may come before `turn/started`. */
  async startTurn(input: Input, params?: TurnParams): Promise<Turn> {
    const { turn } = await this.request<{ turn: { id: string } }>(methodFor('sends-prompt'), {
      input: inputs(input),
      ...params,
    });
    return this.turn(turn.id);
  }

  /** Starts a turn and waits for its end. */
  async runTurn(input: Input, params?: TurnParams): Promise<FinishedTurn> {
    return (await this.startTurn(input, params)).completed();
  }

  /** A turn that something else started, such as a review or a compaction. */
  turn(id: string): Turn {
    return new Turn(this.session, this.id, id);
  }
}

export class Turn extends Scope<'threadId'> {
  readonly id: string;

  constructor(session: Session, threadId: string, id: string) {
    super(session, threadId, id);
    this.id = id;
  }

  steer(input: Input): Promise<Outcome<{ turnId: string }>> {
    return this.attempt<{ turnId: string }>(methodFor('steers-turn'), {
      expectedTurnId: this.id,
      input: inputs(input),
    });
  }

  interrupt(): Promise<Outcome<JsonObject>> {
    return this.attempt(methodFor('interrupts-turn'), { turnId: this.id });
  }

  /**
   * Waits for the end of the turn. Meanwhile a request from Codex gets the result that `answers` has for its
   * method, or else an error, which declines it: a release that asks something new is recorded doing so.
   */
  async completed(
    answers: { [Method in ServerRequestMethod]?: AnswerTo<Method> } = {},
  ): Promise<FinishedTurn> {
    const { connection } = this.session;
    for (;;) {
      const frame = await connection.find(
        methodFor('turn-completed'),
        (frame) =>
          this.owns(frame) &&
          (roleOf(frame.method) === 'turn-completed' ||
            (kindOf(frame) === 'request' && connection.unanswered.includes(frame))),
      );
      if (roleOf(frame.method) === 'turn-completed')
        return (frame.params as unknown as { turn: FinishedTurn }).turn;
      const result = answers[methodOf(frame) ?? ''];
      const error = { code: -32601, message: 'The scenario does not expect this request.' };
      connection.answer(frame, result === undefined ? { error } : { result });
    }
  }
}

function inputs(input: Input): JsonObject[] {
  return typeof input === 'string' ? [{ type: 'text', text: input }] : input;
}
