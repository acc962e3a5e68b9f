import type { Finding } from '../../findings.ts';
import type { Message } from '../../recording/messages.ts';
import type { Frame } from '../../wire/frame.ts';
import type { FrameOutput, Output } from '../play/output.ts';

/** Something that goes wrong on the server's side, laid over a replay. */
export interface Fault {
  /** What a good client does about it. */
  expect: 'carry-on' | 'end';
  /** The usual reason why a client does not. */
  cause: string;
  /** It is about the byte stream, which WebSocket messages do not have. */
  stdioOnly?: boolean;
  /** The frames at which it can strike, and what to call them. Default: any server frame. */
  at?: { fits: (message: Message) => boolean; name: string };
  /** Its default among those. */
  pick: (messages: Message[]) => Message | undefined;
  overlay: (strike: Strike) => Overlay;
}

/** Where a fault strikes in one replay. */
export interface Strike {
  recording: string;
  line: number;
  method: string;
  /** For a client request, how many with its method come before it. */
  skip: number;
  /** The user picked the line. */
  picked: boolean;
  /** Reports that the fault has happened. */
  fire(): void;
}

/** A fault's hooks into one session. */
export interface Overlay {
  /** Rewrites what the player sends. `isComplete` says that the client has sent all that it must. */
  send?(outputs: Output[], isComplete: boolean): Output[];
  /** Takes a client frame away from the player, by returning what to send instead. */
  receive?(frame: Frame, fail: (finding: Finding) => void): Output[] | undefined;
  /** While this holds, it is for the client to give up, and no stall is reported. */
  isHolding?(): boolean;
}

export function isTarget(output: Output, { line }: Strike): output is FrameOutput {
  return output.kind === 'frame' && output.line === line;
}

/** An overlay that puts other outputs in place of the target frame. */
export function replacing(inject: (target: FrameOutput) => Output[]): Fault['overlay'] {
  return (strike) => ({
    send: (outputs) =>
      outputs.flatMap((output) => {
        if (!isTarget(output, strike)) return output;
        strike.fire();
        return inject(output);
      }),
  });
}

/** An overlay that does so for every frame, unless the user picked one. */
export function replacingAll(inject: (output: FrameOutput, isMain: boolean) => Output[]): Fault['overlay'] {
  return (strike) => ({
    send: (outputs) =>
      outputs.flatMap((output) => {
        if (output.kind !== 'frame' || (strike.picked && output.line !== strike.line)) return output;
        strike.fire();
        return inject(output, output.line === strike.line);
      }),
  });
}

/** The end of the first turn, which no client can do without. In a recording with no turn, the last response. */
export function keyFrame(messages: Message[]): Message | undefined {
  return (
    messages.find(({ method }) => method === 'turn/completed') ??
    messages.findLast(({ kind }) => kind === 'response')
  );
}

export function first(messages: Message[]): Message | undefined {
  return messages[0];
}
