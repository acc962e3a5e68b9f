import type { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';

/** One start of `codex` by a client. */
export interface Launch {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** The client uses `connect()`, so there is no process and no command line of its own. */
  inProcess?: boolean;
}

/** The first thing that a launcher sends. */
export interface LaunchRequest extends Launch {
  /** The number of the executable that was started. */
  executable: number;
}

/** What the tape server tells a launcher. Both forms of the launcher know these words. */
export type Order =
  /** Start to pass on stdin. Until then it is left alone, since a probe often inherits its caller's. */
  | 'input'
  /** Answer `flushed` once all that the client has written so far has been passed on. */
  | 'flush'
  /** Leave a child behind that holds stderr open until the link closes. */
  | 'keep-stderr'
  /** End like this once the client has been given all output. */
  | `exit ${number}`
  | `signal ${string}`
  /** End now with this code, and drop any output that the client has not taken. */
  | `abort ${number}`;

/** The signals that a launcher passes on. Any other ends it, which the server takes for SIGKILL. */
export const PASSED_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

export type Message = 'flushed' | (typeof PASSED_SIGNALS)[number];

export const SERVER_GONE = 'codex-tape: the tape server has gone';

/** The tape server's end of the channels to one launcher. */
export interface Link {
  request: LaunchRequest;
  input: Readable;
  output: Writable;
  errors: Writable;
  /** `gone` comes when the launcher has ended, after the last of its input. */
  events: EventEmitter<{ message: [Message]; gone: [] }>;
  /** Calls `act` if output waits for this long and the client reads none of it. */
  onUnread(ms: number, act: () => void): void;
  send(order: Order): void;
  close(): void;
}
