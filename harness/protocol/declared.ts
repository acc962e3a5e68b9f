import type { Frame } from '../wire/frame.ts';
import type { Json, JsonObject } from '../wire/json.ts';

// `codex-tape types` writes a file that fills these tables. They are global, so one file serves ESM and CommonJS.
declare global {
  namespace CodexTape {
    /** By method, the `params` and the `result`. */
    interface ClientRequests {}
    interface ServerRequests {}
    /** By method, the `params`. */
    interface ClientNotifications {}
    interface ServerNotifications {}
  }
}

/** `Typed` in a project that has the declarations, and `Plain` in any other. */
export type IfDeclared<Typed, Plain> = [keyof CodexTape.ClientRequests] extends [never] ? Plain : Typed;

type Methods = CodexTape.ClientRequests &
  CodexTape.ServerRequests &
  CodexTape.ClientNotifications &
  CodexTape.ServerNotifications;

export type ClientRequestMethod = IfDeclared<keyof CodexTape.ClientRequests, string>;
export type ClientNotificationMethod = IfDeclared<keyof CodexTape.ClientNotifications, string>;
export type ServerRequestMethod = IfDeclared<keyof CodexTape.ServerRequests, string>;
export type ClientMethod = IfDeclared<
  keyof (CodexTape.ClientRequests & CodexTape.ClientNotifications),
  string
>;
/** What a client's frame can go by: its own method, or that of the request that it answers. */
export type SentMethod = IfDeclared<
  keyof (CodexTape.ClientRequests & CodexTape.ClientNotifications & CodexTape.ServerRequests),
  string
>;
export type ServerMethod = IfDeclared<
  keyof (CodexTape.ServerRequests & CodexTape.ServerNotifications),
  string
>;

type Member<Method, Key> = Method extends keyof Methods
  ? Methods[Method][Key & keyof Methods[Method]]
  : never;

export type ParamsOf<Method> = IfDeclared<Member<Method, 'params'>, JsonObject>;
export type ResultOf<Method> = IfDeclared<Member<Method, 'result'>, JsonObject>;
/** What a client may answer to a request of the server. */
export type AnswerTo<Method> = IfDeclared<Member<Method, 'result'>, Json>;

/** The params of a request whose sender fills in the keys `Filled` by itself. */
export type ParamsWithout<Method, Filled extends string> = IfDeclared<
  WithOptional<Member<Method, 'params'>, Filled>,
  JsonObject
>;

type WithOptional<T, Optional extends string> = [Optional] extends [never]
  ? T
  : T extends object
    ? { [Key in keyof T as Exclude<Key, Optional>]: T[Key] } & { [Key in Optional & keyof T]?: T[Key] }
    : T;

/** The type argument that a caller gave, or else the declared type. */
export type GivenOr<Given, Declared> = [Given] extends [never] ? Declared : IfDeclared<NoInfer<Given>, Given>;

/** A value with any of its keys left out, at any depth. */
export type PartOf<T> = IfDeclared<DeepPartial<T, never>, JsonObject>;

/** `Also` is allowed in place of each value that is not an object. */
type DeepPartial<T, Also> = T extends (infer Element)[]
  ? DeepPartial<Element, Also>[] | Also
  : T extends object
    ? string extends keyof T
      ? JsonObject | Also
      : { [Key in keyof T]?: DeepPartial<T[Key], Also> } | Also
    : T | Also;

/** A request or notification as the client sent it, or its answer to a request of the server. */
export type SentFrame<Method> = IfDeclared<
  Method extends ClientMethod
    ? { id?: string | number; method: Method; params: Member<Method, 'params'> }
    : { id: string | number; result?: Member<Method, 'result'>; error?: Json },
  Frame
>;

/** What an edit at a method changes: the result of the client's request, or else the params of the server's frame. */
type BodyAt<Method> = Member<Method, Method extends ClientRequestMethod ? 'result' : 'params'>;

type MethodEdit<Edit, Method> = Method extends string
  ? Omit<Edit, 'at' | 'where' | 'merge' | 'invalid'> & {
      at: Method;
      where?: DeepPartial<BodyAt<Method> | Member<Method, 'params'>, never>;
    } & (
        | { merge?: DeepPartial<BodyAt<Method>, never>; invalid?: boolean }
        | { merge?: DeepPartial<BodyAt<Method>, string | number | boolean | null>; invalid: true }
      )
  : never;

/** The events of `codex exec --json` are in no schema, so nothing more of them is checked. */
type ExecEdit<Edit> = Edit & { at: `${'thread' | 'turn' | 'item'}.${string}` };

type EditAt<Edit, Method> = MethodEdit<Edit, Method> | ExecEdit<Edit>;

/** An edit whose `at`, `where` and `merge` are checked. With `invalid`, `merge` may hold values of any plain type. */
export type Checked<Edit> = IfDeclared<EditAt<Edit, Exclude<keyof Methods, ClientNotificationMethod>>, Edit>;
