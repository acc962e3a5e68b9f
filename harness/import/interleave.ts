import { turnIdOf } from '../protocol/ids.ts';
import { idOf, kindOf, type Frame } from '../wire/frame.ts';
import { groupBy } from '../wire/group.ts';
import { stringAt } from '../wire/json.ts';
import { sequenceOf, timesOf } from './clock.ts';
import type { DirectedFrame } from './direction.ts';

/** Puts the two directions of a connection back into one order: by their counter or clock, or else by cause. */
export function interleave(client: DirectedFrame[], server: DirectedFrame[]): DirectedFrame[] {
  const all = [...client, ...server];
  const partners = partnersIn(client, server);
  const sequence = sequenceOf(all);
  // A counter that repeats a number was kept for each direction alone.
  for (const keys of [new Set(sequence).size === all.length ? sequence : undefined, timesOf(all)]) {
    const isCausal = client.every(({ frame }, index) => {
      const partner = partners[index];
      if (!keys || partner === undefined) return true;
      const [own, other] = [keys[index]!, keys[client.length + partner]!];
      return kindOf(frame) === 'request' ? own <= other : own > other;
    });
    if (keys && isCausal) return sortedBy(all, keys);
  }
  const places = placesByCause(client, server, partners);
  const unlabelled = all.map((frame) => ({ ...frame, labels: {} }));
  return sortedBy(unlabelled, [...places, ...server.keys()]);
}

/** Among equal keys, the order stays. */
function sortedBy<T>(items: T[], keys: number[]): T[] {
  return [...items.keys()].sort((a, b) => keys[a]! - keys[b]!).map((index) => items[index]!);
}

/** For each client frame, the index of the server frame that answers it or that it answers. */
function partnersIn(client: DirectedFrame[], server: DirectedFrame[]): (number | undefined)[] {
  const keyOf = (kind: string, frame: Frame) => `${kind} ${JSON.stringify(idOf(frame))}`;
  const indexes = groupBy([...server.keys()], (index) =>
    keyOf(kindOf(server[index]!.frame), server[index]!.frame),
  );
  return client.map(({ frame }) => {
    const kind = kindOf(frame);
    if (kind !== 'request' && kind !== 'response') return undefined;
    return indexes.get(keyOf(kind === 'request' ? 'response' : 'request', frame))?.shift();
  });
}

/** For each client frame, the index of the server frame before which it goes. */
function placesByCause(
  client: DirectedFrame[],
  server: DirectedFrame[],
  partners: (number | undefined)[],
): number[] {
  const ofRequests = client.map(({ frame }, index) => {
    const response = partners[index];
    return kindOf(frame) === 'request' && response !== undefined ? firstEffect(server, response) : undefined;
  });
  // The client's own order is known, so no frame goes after a later one.
  const latest: number[] = [];
  for (let index = client.length - 1; index >= 0; index--) {
    latest[index] = Math.min(ofRequests[index] ?? Infinity, latest[index + 1] ?? Infinity);
  }
  let place = 0;
  return client.map((_, index) => {
    // An answer follows its request, and any other frame follows what the client was waiting for.
    const awaited =
      ofRequests[index] === undefined ? (partners[index] ?? partners[index - 1] ?? -1) : Infinity;
    return (place = Math.max(place, Math.min(awaited + 1, latest[index]!)));
  });
}

/** A request may cause notifications before its response. Those of a turn that it did not start came before it. */
function firstEffect(server: DirectedFrame[], response: number): number {
  const started = stringAt(server[response]!.frame, 'result', 'turn', 'id');
  const mayBeEffect = (frame: Frame | undefined) =>
    frame && kindOf(frame) === 'notification' && [undefined, started].includes(turnIdOf(frame));
  let index = response;
  while (mayBeEffect(server[index - 1]?.frame)) index--;
  return index;
}
