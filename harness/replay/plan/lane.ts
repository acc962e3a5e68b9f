import type { Turn } from '../../conversation/model.ts';
import type { ClientNode, Node, ServerNode } from './graph.ts';

/** The request that opens a thread, and the frames that it causes by itself. */
export interface Opening {
  request: ClientNode;
  effects: ServerNode[];
}

/** What the planner has seen so far of one thread, or of all traffic that names no thread. */
export interface Lane {
  /** Every server frame so far. The client had seen them when it sent its next frame. */
  seen?: Node;
  /** Every client frame so far that keeps its place. */
  sent?: Node;
  /** What a response follows: notifications and answers, but no request that was in flight beside its own. */
  settled?: Node;
  opening?: Opening;
  running?: Turn;
  lastTurnEnd?: ServerNode;
  /** The ends of its sub-agents' turns since its own last frame. */
  childTurnEnds?: Node;
  lastRequest?: ClientNode;
  /** The last request that gave input to a turn. */
  lastInput?: ClientNode;
  /** The request that is ending the running turn. */
  interrupt?: ClientNode;
}
