import type { FrameEntry, NoteEntry } from '../../recording/format.ts';
import type { Message } from '../../recording/messages.ts';
import type { Frame } from '../../wire/frame.ts';

interface Links {
  /** What must be done first. */
  needs: Node[];
  /** The cues and gates that need this node. */
  unlocks: (Cue | Gate)[];
  done: boolean;
}

/** A frame that the client sends. It is done once it has arrived. */
export interface Step extends Links {
  kind: 'step';
  message: Message;
  thread: string | undefined;
  /** A `read` may repeat or be absent. An `optional` step may be absent. */
  role: 'required' | 'optional' | 'read';
  /** The last required step before it. */
  after: Step | undefined;
  /** Seconds since the line before it. */
  gap: number;
  reply?: Cue;
  /** The frame that the client sent for it. */
  live?: Frame;
}

/** Something that the server writes. It is done once all that it needs is. */
export interface Cue extends Links {
  kind: 'cue';
  /** One line, or a run of deltas that share their causes. */
  entries: [FrameEntry | NoteEntry, ...FrameEntry[]];
  /** Seconds since the line before the first. */
  gap: number;
  /** For a response, its request. */
  request?: Step;
  sent: boolean;
}

/** Stands for two nodes, so that "everything so far" is one edge and the graph stays linear in size. */
export interface Gate extends Links {
  kind: 'gate';
}

export type Node = Step | Cue | Gate;

export function present(nodes: (Node | undefined)[]): Node[] {
  return nodes.filter((node) => node !== undefined);
}

/** Makes a node complete by itself once its needs are done. */
export function follow<T extends Cue | Gate>(node: T): T {
  for (const need of node.needs) need.unlocks.push(node);
  node.done = isReady(node);
  return node;
}

export function both(a: Node | undefined, b: Node): Node {
  return a ? follow({ kind: 'gate', needs: [a, b], unlocks: [], done: false }) : b;
}

export function isReady(node: Node): boolean {
  return node.needs.every((need) => need.done);
}

/** Marks a step as done, and returns the cues that this completes. */
export function complete(step: Step): Cue[] {
  const cues: Cue[] = [];
  const completed: Node[] = [step];
  step.done = true;
  for (const node of completed) {
    for (const next of node.unlocks) {
      if (next.done || !isReady(next)) continue;
      next.done = true;
      completed.push(next);
      if (next.kind === 'cue') cues.push(next);
    }
  }
  return cues;
}

/** The steps that keep a node from being ready, in file order. */
export function blockersOf(node: Node): Step[] {
  const open = new Set(node.needs.filter((need) => !need.done));
  for (const { needs } of open) {
    for (const need of needs) if (!need.done) open.add(need);
  }
  return [...open].filter((need) => need.kind === 'step').sort((a, b) => lineOf(a) - lineOf(b));
}

export function lineOf(node: Step | Cue): number {
  return (node.kind === 'step' ? node.message.entry : node.entries[0]).line;
}
