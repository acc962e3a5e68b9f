import type { EventEmitter } from 'node:events';
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import type { Frame } from './frame.ts';

/** A client as a server on stdio sees it. Every transport is made to look like this. */
export interface Connection {
  input: Readable;
  output: Writable;
  errors: Writable;
  transport: 'stdio' | 'socket' | 'memory';
  events: EventEmitter<ConnectionEvents>;
}

/** What a server has to know besides the bytes. */
export interface ConnectionEvents {
  /** The server got a signal. `SIGKILL` also says that the tape is closing, and must end it at once. */
  signal: [name: NodeJS.Signals];
  /** An edit has answered this request of the client, so the server will not get it. */
  answered: [request: Frame];
  /** Whether an edit or a fault is keeping the client waiting. Its silence is then no stall. */
  held: [isHeld: boolean];
  /**
   * From the player: it has written all that is due, and waits for the client. `isComplete` says that the client
   * has sent all that it must. Some faults need to know this, and guess it from a pause in real Codex's output.
   */
  idle: [isComplete: boolean];
}

/** How a process ended. With `keepsStderrOpen`, a child of it holds stderr open until the tape closes. */
export type Exit = ({ exit: number } | { signal: string }) & { keepsStderrOpen?: true };

/** The exit code as a shell reports it: a death by a signal is 128 plus the signal's number. */
export function exitCodeOf(exit: Exit): number {
  return 'exit' in exit ? exit.exit : 128 + constants.signals[exit.signal as NodeJS.Signals];
}

/** Serves one connection to its end. It has written all of its output by then, and leaves the streams open. */
export type Server = (connection: Connection) => Promise<Exit>;
