import type { Action } from '../../edits/action.ts';
import type { TrackedFrame } from '../../edits/frame-tracker.ts';
import { isObject, stringAt, valueAt, type Json, type JsonObject } from '../../wire/json.ts';
import type { Path } from '../../wire/path.ts';

/** A step into a frame: to the field `key` of an object with this `type`, or with no key to each element of a list. */
export interface Step {
  key?: string;
  type?: string;
}

/** An edit of one value. Unlike a `merge`, it reaches into lists and leaves a frame alone that has no such field. */
export interface Substitution {
  method: string;
  steps: Step[];
  value: Json;
  /** The ids of the tapes that it is for. */
  tapes: string[];
}

/** The steps that lead to this place, and to its like in other frames. */
export function stepsTo(frame: Json, path: Path): Step[] {
  return path.map((key, depth) =>
    typeof key === 'number' ? {} : { key, type: stringAt(frame, ...path.slice(0, depth), 'type') },
  );
}

/** What the substitutions do to a server frame. It adds to `applied` the index of each that found its place. */
export function substitute(
  substitutions: Substitution[],
  tape: string,
  { method }: TrackedFrame,
  applied: Set<number>,
): Action[] {
  return substitutions.flatMap((substitution, index) => {
    if (substitution.method !== method || !substitution.tapes.includes(tape)) return [];
    const take = () => (applied.add(index), substitution.value);
    return { change: (frame) => put(frame, substitution.steps, take) as JsonObject };
  });
}

/** A list of values gains one, and loses none. */
function put(holder: Json, [step, ...rest]: Step[], take: () => Json): Json {
  if (!step) return take();
  if (step.key === undefined) {
    if (!Array.isArray(holder)) return holder;
    return rest.length === 0 ? [...holder, take()] : holder.map((element) => put(element, rest, take));
  }
  const held = valueAt(holder, step.key);
  if (!isObject(holder) || held === undefined || stringAt(holder, 'type') !== step.type) return holder;
  return { ...holder, [step.key]: put(held, rest, take) };
}
