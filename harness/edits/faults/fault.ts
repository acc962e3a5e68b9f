import type { Finding } from '../../findings.ts';
import { ANSWER_METHODS, TURN_ENDS } from '../../protocol/staged-frames.ts';
import type { Exit } from '../../wire/connection.ts';
import type { Frame } from '../../wire/frame.ts';
import type { Action } from '../action.ts';
import type { Output } from '../output.ts';
import type { TrackedFrame } from '../frame-tracker.ts';

/** Something that goes wrong on the server's side. Most faults are one edit, which `edit` makes. */
export interface Fault {
  /** The usual reason why a client does not cope with it. */
  cause: string;
  /** It is about the byte stream or the process, which a client on a socket does not have. */
  stdioOnly?: boolean;
  /** Absent from a fault that is about the process, and so strikes at no frame. */
  place?: FaultPlace;
  /** Unless the user has given a place, the edit applies to every frame. */
  isEverywhere?: boolean;
  /** Many sound clients do not cope with it, so it fails a sweep only if the user has named it. */
  isAdvisory?: boolean;
  /** The default size in MiB, for a fault that takes one. */
  size?: number;
  /** What it does to a frame. With no result, the fault has not struck. */
  edit?(tracked: TrackedFrame, site: FaultSite): Action | undefined;
  /** For what an edit cannot do. It is called once for each connection. */
  hooks?(site: FaultSite): FaultHooks;
}

export interface FaultPlace {
  /** The frames at which the fault can strike, and what to call them. By default, all of the server's. */
  allowed?: { fits: (tracked: TrackedFrame) => boolean; name: string };
  /** By default, it strikes at the first of those that passes this test. */
  isDefault: (tracked: TrackedFrame) => boolean;
  /** Chooses the default where the whole recording is known. */
  pick?: (frames: TrackedFrame[]) => TrackedFrame | undefined;
}

/** What a fault knows of the connection in which it strikes. */
export interface FaultSite {
  /** Whether the user has given the place. */
  isPlaced: boolean;
  bytes: number;
  /** Whether this is the frame at the fault's place. */
  isTarget(tracked: TrackedFrame): boolean;
  /** Notes that the fault has happened. An `edit` need not call it. */
  strike(): void;
  fail(finding: Pick<Finding, 'method' | 'message'>): void;
}

/** A fault's part in one connection. */
export interface FaultHooks {
  actionFor?(tracked: TrackedFrame): Action | undefined;
  /** What goes out before the server has said anything. */
  atStart?(): Output[];
  /** Rewrites what is about to go out. */
  filter?(outputs: Output[]): Output[];
  /** What goes out when the server has nothing more to say for now. */
  onIdle?(isComplete: boolean): Output[];
  /** The client has answered an added request. */
  onAnswer?(frame: Frame): void;
  /** While this is true, it is for the client to give up, and its silence is no stall. */
  isHolding?(): boolean;
  /** While this is true, nothing passes between the client and the server. */
  isSilent?(): boolean;
  /** The fault has ended the server, but the client must still have done all of its work. */
  hasEndedInOrder?(): boolean;
  /** The process stays until a signal ends it. */
  ignoresEnd?: boolean;
  ignoredSignal?: NodeJS.Signals;
  changeExit?(exit: Exit): Exit;
}

export const FIRST_FRAME: FaultPlace = { isDefault: () => true };

/** The end of the first turn, which no client can do without. In a recording with no turn, the last response. */
export const TURN_END = {
  isDefault: ({ method }) => TURN_ENDS.has(method),
  pick: (frames): TrackedFrame | undefined =>
    frames.find(TURN_END.isDefault) ?? frames.findLast(({ kind }) => kind === 'response'),
} satisfies FaultPlace;

/** Where the answer of the first turn begins. */
export const ANSWER_START = {
  isDefault: ({ method }) => ANSWER_METHODS.has(method) || TURN_ENDS.has(method),
  pick: (frames): TrackedFrame | undefined => frames.find(ANSWER_START.isDefault) ?? TURN_END.pick(frames),
} satisfies FaultPlace;

/** `codex exec` writes events, and has no requests or responses. */
export const SERVER_FRAMES: FaultPlace['allowed'] = {
  fits: ({ sender, kind }) => sender === 'server' && kind !== 'event',
  name: 'a frame of `codex app-server`',
};
