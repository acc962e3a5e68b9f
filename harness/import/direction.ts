import { roleOf } from '../protocol/roles.ts';
import { usualSenderOf } from '../protocol/senders.ts';
import type { FrameEntry } from '../recording/format.ts';
import { idOf, kindOf, type RequestId } from '../wire/frame.ts';
import type { CapturedFrame } from './frames.ts';

export type Side = FrameEntry['kind'];

export interface DirectedFrame extends CapturedFrame {
  side: Side;
}

/** A client under test may break the protocol on purpose, so a label need not agree with every method. */
const MIN_AGREEMENT = 0.8;

/**
 * Says who sent each frame. "In" and "out" mean opposite things in different tools, so no word is trusted:
 * the client is whichever value of a two-valued label stands beside `initialize`. With no such label, the
 * methods decide.
 */
export function direct(frames: CapturedFrame[]): DirectedFrame[] {
  const usual = frames.map(({ frame }) => usualSenderOf(frame));
  const opener =
    frames.find(({ frame }) => roleOf(frame.method) === 'handshake') ?? frames[usual.indexOf('client')];
  if (!opener) return frames.map((captured) => ({ ...captured, side: 'server' }));

  const byMethod = sidesByMethod(frames, usual);
  const names = new Set(frames.flatMap(({ labels }) => Object.keys(labels)));
  const [best] = [...names]
    .filter((name) => hasTwoValues(frames, name))
    .map((name) =>
      frames.map(({ labels }): Side => (labels[name] === opener.labels[name] ? 'client' : 'server')),
    )
    .map((sides) => ({ sides, score: agreement(sides, byMethod) }))
    .filter(({ score }) => score >= MIN_AGREEMENT)
    .sort((a, b) => b.score - a.score);
  return frames.map((captured, index) => ({ ...captured, side: (best?.sides ?? byMethod)[index]! }));
}

function hasTwoValues(frames: CapturedFrame[], name: string): boolean {
  const values = new Set<unknown>();
  return frames.every(({ labels }) => values.add(labels[name]).size <= 2) && values.size === 2;
}

/** The share of a side's frames on which two readings agree, for the side where it is lower. */
function agreement(sides: Side[], expected: Side[]): number {
  const shareOf = (side: Side) => {
    const own = sides.filter((_, index) => expected[index] === side);
    return own.filter((found) => found === side).length / own.length;
  };
  return Math.min(shareOf('client'), shareOf('server'));
}

/** A response answers the newest open request with its id. */
function sidesByMethod(frames: CapturedFrame[], usual: (Side | undefined)[]): Side[] {
  const askers = new Map<RequestId | undefined, Side[]>();
  const [first, second] = frames.map(({ frame }) => frame);
  const hasServer = usual.includes('server') || (second && !usual[1] && idOf(second) === idOf(first!));
  return frames.map(({ frame }, index) => {
    const [id, side] = [idOf(frame), usual[index]];
    if (side && kindOf(frame) === 'request') askers.set(id, [...(askers.get(id) ?? []), side]);
    if (side) return side;
    // In a file of client frames alone, the id of an answer to the server may equal that of an own request.
    if (!hasServer) return 'client';
    return askers.get(id)?.pop() === 'server' ? 'client' : 'server';
  });
}
