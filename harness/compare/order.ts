import type { Message } from '../conversation/model.ts';
import { isKnownRace } from '../protocol/order.ts';
import type { Aligned } from './align.ts';
import { labelOf } from './lanes.ts';
import { drift, type Drift } from './rules.ts';

/** How many frames of each order a finding shows. */
const SHOWN = 6;

/** One finding for each kind of frame that has moved in a lane. `fresh` is the lane in its new order. */
export function orderChanges(pairs: Aligned<Message>[], fresh: Message[]): Map<Aligned<Message>, Drift> {
  const found = new Map<Aligned<Message>, Drift>();
  if (!pairs.some(({ moved }) => moved)) return found;
  const positions = new Map(fresh.map((message, index) => [message, index]));
  const matched = pairs.filter(({ before, after }) => before && after);
  const newPosition = ({ after }: Aligned<Message>) => positions.get(after!)!;
  const labelAt = ({ before }: Aligned<Message>) => labelOf(before!);
  const reported = new Set<string>();

  for (const [index, pair] of matched.entries()) {
    const label = labelAt(pair);
    if (!pair.moved || pair.before!.entry.kind === 'client' || reported.has(label)) continue;
    const overtaken = matched.slice(0, index).filter((other) => newPosition(other) > newPosition(pair));
    const overtaking = matched.slice(index + 1).filter((other) => newPosition(other) < newPosition(pair));
    const races = ({ before }: Aligned<Message>) =>
      isKnownRace(before!.entry.frame, pair.before!.entry.frame);
    if (overtaken.length + overtaking.length === 1 && [...overtaken, ...overtaking].every(races)) continue;
    reported.add(label);
    const [side, other] = overtaken[0] ? ['before', overtaken[0]] : ['after', overtaking.at(-1)];
    const shown = [...overtaken.slice(0, SHOWN - 1), pair, ...overtaking.slice(1 - SHOWN)];
    const reordered = shown.toSorted((a, b) => newPosition(a) - newPosition(b));
    // Frames of one kind are told apart by their items.
    const nameAt = (one: Aligned<Message>) => {
      const isAmbiguous = shown.some((peer) => peer !== one && labelAt(peer) === labelAt(one));
      return [labelAt(one), (isAmbiguous && one.before!.item?.id) || []].flat().join(' ');
    };
    const another = other && labelAt(other) === label ? 'another ' : '';
    found.set(
      pair,
      drift('order-changed', label, {
        message: `${label} ${other ? `now comes ${side} ${another}${labelAt(other)}` : 'comes at another point'}`,
        method: pair.before!.method,
        changes: [{ path: 'order', before: shown.map(nameAt), after: reordered.map(nameAt) }],
        frames: undefined,
      }),
    );
  }
  return found;
}
