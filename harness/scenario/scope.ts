import { TapeError } from '../errors.ts';
import type {
  AnswerTo,
  ClientRequestMethod,
  GivenOr,
  ParamsOf,
  ParamsWithout,
  PartOf,
  ResultOf,
  ServerMethod,
  ServerRequestMethod,
} from '../protocol/declared.ts';
import { threadIdOf, turnIdOf } from '../protocol/ids.ts';
import type { Connection } from '../record/connection.ts';
import type { Frame } from '../wire/frame.ts';
import { isObject, type Json, type JsonObject } from '../wire/json.ts';

export interface RpcError {
  code: number;
  message: string;
  data?: Json;
}

/** How a request ended. */
export type Outcome<Result> = { result: Result; error?: undefined } | { result?: undefined; error: RpcError };

/** Picks a frame by its `params`: those that contain this object, or that pass this test. */
export type Where<Params, Declared = Params> = PartOf<Declared> | ((params: Params) => boolean);

/** One connection, as all the scopes on it share it. */
export interface Session {
  connection: Connection;
  nextId: number;
  /** Each frame ends one wait only. */
  taken: Set<Frame>;
}

/**
 * What the process, a thread and a turn can all do. A thread adds its id to each request, and a thread or
 * turn sees only its own frames. `Filled` names the params that it adds.
 *
 * After `codex-tape types`, methods, params and results have their release's types. A type argument replaces
 * the type of what a call returns.
 */
export class Scope<Filled extends string = never> {
  protected readonly session: Session;
  readonly #threadId: string | undefined;
  readonly #turnId: string | undefined;

  constructor(session: Session, threadId?: string, turnId?: string) {
    this.session = session;
    this.#threadId = threadId;
    this.#turnId = turnId;
  }

  /** Sends a request and returns its result. An error fails the scenario. */
  async request<Result = never, Method extends ClientRequestMethod = ClientRequestMethod>(
    method: Method,
    params?: ParamsWithout<Method, Filled>,
  ): Promise<GivenOr<Result, ResultOf<Method>>> {
    const { result, error } = await this.attempt<Result, Method>(method, params);
    if (error) throw new TapeError('scenario', `Codex refused ${method}: ${error.message.slice(0, 300)}`);
    return result;
  }

  /** Sends a request that may be refused. */
  async attempt<Result = never, Method extends ClientRequestMethod = ClientRequestMethod>(
    method: Method,
    params?: ParamsWithout<Method, Filled>,
  ): Promise<Outcome<GivenOr<Result, ResultOf<Method>>>> {
    return (await this.session.connection.request(this.#requestOf(method, params))) as Outcome<never>;
  }

  /** Sends a request without waiting for its response. */
  fire<Method extends ClientRequestMethod>(method: Method, params?: ParamsWithout<Method, Filled>): void {
    this.session.connection.send(this.#requestOf(method, params));
  }

  /** The `params` of the first such notification that no earlier wait has taken. It may have come already. */
  async waitFor<Params = never, Method extends ServerMethod = ServerMethod>(
    method: Method,
    where?: Where<GivenOr<Params, ParamsOf<Method>>, ParamsOf<Method>>,
  ): Promise<GivenOr<Params, ParamsOf<Method>>> {
    return (await this.#take(method, where)).params as never;
  }

  /** Waits for a request from Codex, answers it with `result`, and returns its `params`. */
  async answer<Params = never, Method extends ServerRequestMethod = ServerRequestMethod>(
    method: Method,
    result: AnswerTo<Method>,
  ): Promise<GivenOr<Params, ParamsOf<Method>>> {
    const request = await this.#take(method);
    this.session.connection.answer(request, { result });
    return request.params as never;
  }

  /** The `params` of every such frame so far. */
  seen<Params = never, Method extends ServerMethod = ServerMethod>(
    method: Method,
  ): GivenOr<Params, ParamsOf<Method>>[] {
    const frames = this.session.connection.frames.filter(
      (frame) => frame.method === method && this.owns(frame),
    );
    return frames.map(({ params }) => params as never);
  }

  protected owns(frame: Frame): boolean {
    if (this.#threadId !== undefined && threadIdOf(frame) !== this.#threadId) return false;
    return this.#turnId === undefined || (turnIdOf(frame) ?? this.#turnId) === this.#turnId;
  }

  #requestOf(method: string, params: JsonObject | undefined): Frame {
    const threadId = this.#threadId;
    return {
      id: this.session.nextId++,
      method,
      params: threadId === undefined ? params : { threadId, ...params },
    };
  }

  #take<Params>(method: string, where?: Where<Params>): Promise<Frame> {
    const { connection, taken } = this.session;
    const what = isObject(where) ? `${method} with ${JSON.stringify(where)}` : method;
    return connection.find(what, (frame) => {
      if (frame.method !== method || taken.has(frame) || !this.owns(frame)) return false;
      if (typeof where === 'function' ? !where(frame.params as Params) : !contains(frame.params, where))
        return false;
      taken.add(frame);
      return true;
    });
  }
}

function contains(whole: Json | undefined, part: Json | undefined): boolean {
  if (part === undefined) return true;
  if (!isObject(part)) return JSON.stringify(whole) === JSON.stringify(part);
  return isObject(whole) && Object.entries(part).every(([key, value]) => contains(whole[key], value));
}
