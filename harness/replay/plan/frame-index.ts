import stableStringify from 'fast-json-stable-stringify';
import { bodyOf } from '../../protocol/client-traffic.ts';
import { threadIdOf } from '../../protocol/ids.ts';
import { idOf, kindOf, methodOf, type Frame } from '../../wire/frame.ts';
import { groupBy } from '../../wire/group.ts';
import type { ClientNode } from './graph.ts';

/** Recorded client frames that are equal but for their ids, in file order. */
export type Group = readonly ClientNode[];

/** The client frames of one method in one thread. */
export class MethodFrames {
  readonly nodes: ClientNode[] = [];
  #groups: Map<string, Group> | undefined;

  /** Built on first use. A client that keeps to the file's order never needs it. */
  get groups(): ReadonlyMap<string, Group> {
    return (this.#groups ??= groupBy(this.nodes, ({ message }) => keyOf(message.entry.frame)));
  }

  equalTo(frame: Frame): Group | undefined {
    return this.groups.get(keyOf(frame));
  }
}

/** The client frames of a plan, by method and thread. It is built on first use. */
export class FrameIndex {
  readonly #nodes: ClientNode[];
  #byLabel: Map<string, Map<string | undefined, MethodFrames>> | undefined;

  constructor(nodes: ClientNode[]) {
    this.#nodes = nodes;
  }

  /** Those with the method and the thread of a frame. */
  like(frame: Frame): MethodFrames | undefined {
    return this.#index().get(labelOf(frame))?.get(threadIdOf(frame));
  }

  /** Those with the method of a frame, from every thread. */
  withMethodOf(frame: Frame): MethodFrames[] {
    return [...(this.#index().get(labelOf(frame))?.values() ?? [])];
  }

  groupOf({ message: { entry } }: ClientNode): Group {
    return this.like(entry.frame)!.equalTo(entry.frame)!;
  }

  #index(): Map<string, Map<string | undefined, MethodFrames>> {
    if (this.#byLabel) return this.#byLabel;
    this.#byLabel = new Map();
    for (const node of this.#nodes) {
      const { frame } = node.message.entry;
      const [label, thread] = [labelOf(frame), threadIdOf(frame)];
      const byThread = this.#byLabel.get(label) ?? new Map<string | undefined, MethodFrames>();
      const frames = byThread.get(thread) ?? new MethodFrames();
      this.#byLabel.set(label, byThread.set(thread, frames));
      frames.nodes.push(node);
    }
    return this.#byLabel;
  }
}

function keyOf(frame: Frame): string {
  return stableStringify(bodyOf(frame));
}

/** A method, or for an answer the id of its request, which replay leaves as it was recorded. */
function labelOf(frame: Frame): string {
  const kind = kindOf(frame);
  return `${kind} ${kind === 'response' ? JSON.stringify(idOf(frame)) : methodOf(frame)}`;
}
