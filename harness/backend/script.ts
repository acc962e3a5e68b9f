import type { Json, JsonObject } from '../wire/json.ts';

/** Holds the stream until `model.open(name)`, or until Codex hangs up. */
export interface Gate {
  gate: string;
}

/** Text that is streamed: one delta, or several with gates between them. */
export type Streamed = string | (string | Gate)[];

export interface PlanStep {
  step: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** The tokens that one response of the model used. `cached` is a part of `input`, and `reasoning` of `output`. */
export interface Usage {
  input: number;
  output: number;
  cached?: number;
  reasoning?: number;
}

/** A step that Codex has to carry out. */
type Call =
  /** Runs a shell command. `escalate` is its reason to leave the sandbox. With `tty`, it stays open for `stdin`. */
  | { run: string; escalate?: string; tty?: boolean }
  /** Types into the command that is still running, and waits for its output or its end. Default: 250 ms. */
  | { stdin: string; waitMs?: number }
  /** Applies a patch in Codex's `*** Begin Patch` format. */
  | { patch: string }
  /** Updates the plan. */
  | { plan: PlanStep[]; explanation?: string }
  /** Proposes a plan, in a turn that is in Plan mode. */
  | { propose: Streamed }
  /** Searches the web for this. */
  | { search: string }
  /** Looks at the image in this file. */
  | { viewImage: string }
  /** Generates an image from this prompt. `png` is the image in base64. Default: one black pixel. */
  | { generateImage: string; png?: string }
  /** Gives a task to the sub-agent of this name, and starts it if it is new. `steps` is what it does. */
  | { agent: string; task: string; steps?: Step[] }
  /** Waits until the sub-agent of this name has done its task. */
  | { wait: string }
  /** Stops the sub-agent of this name. */
  | { close: string }
  /** Calls a tool of an MCP server. */
  | { mcp: { server: string; tool: string; arguments?: JsonObject } }
  /** Calls any tool by its name. Text for `arguments` makes it a free-form call. */
  | { tool: string; arguments?: JsonObject | string; namespace?: string }
  /** Sends an output item of the Responses API as it is. One whose `call_id` is set is a tool call. */
  | { item: JsonObject };

/** A `Step` in the form that `'say' in step` narrows. */
export type Action =
  /** Writes a message. Its `id` follows from its place in the script, unless given. */
  | { say: Streamed; phase?: 'commentary' | 'final_answer'; id?: string }
  /** Reasons, with this summary. */
  | { think: Streamed }
  | (Call & {
      /** Codex may refuse this step without failing the recording. */
      optional?: boolean;
    })
  /** Sets the tokens that the response with this step in it reports. */
  | { usage: Usage }
  /** Sends a stream event of the Responses API as it is. */
  | { event: JsonObject }
  /** Refuses the request with an HTTP status. Only as the first step, or right after a tool call or a failure. */
  | { http: { status: number; body?: Json; headers?: Record<string, string> } }
  /** Breaks the stream: with an error event, or by hanging up. Codex's retry gets the steps that follow. */
  | { fail: { code: string; message: string } | 'disconnect' }
  /** Answers a request to compact the history. Needed only to put a gate before it. */
  | { compact: true }
  | Gate;

type KeyOf<Union> = Union extends unknown ? keyof Union : never;

/** A plain union would accept an object that mixes the keys of several members. */
type OneOf<Union, Key extends PropertyKey = KeyOf<Union>> = Union extends unknown
  ? Union & { [Other in Exclude<Key, keyof Union>]?: never }
  : never;

/** One thing that the scripted model does. */
export type Step = OneOf<Action>;

/** What the model does in one turn. */
export interface Reply {
  /** Picks this reply for a prompt that contains the text. Replies without it go in order. */
  when?: string;
  steps: Step[];
}

export type Script = Reply[];

/** A PNG of one black pixel, in base64. */
export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';

/** A patch that creates a file, for a `patch` step. */
export function addFile(path: string, text: string): string {
  const lines = text.replace(/\n$/, '').split('\n');
  return [
    '*** Begin Patch',
    `*** Add File: ${path}`,
    ...lines.map((line) => `+${line}`),
    '*** End Patch',
    '',
  ].join('\n');
}
