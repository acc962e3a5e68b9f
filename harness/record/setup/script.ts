import type { NumberedStep } from '../../backend/events.ts';
import type { Turn } from '../../conversation/model.ts';
import { TOOL_ARGUMENTS } from '../../protocol/resend.ts';
import { isObject, stringAt, valueAt, type Json, type JsonObject } from '../../wire/json.ts';

/** A step of the script that a re-drive cannot work out from the frames. */
export interface KeptStep extends JsonObject {
  /** The step, without anything that could be run. It is absent if the step cannot be repeated. */
  step?: JsonObject;
  /** The kind of a step that cannot be repeated. */
  omitted?: string;
  /** The id of the item that it caused. */
  item?: string;
  /** For a step that caused no item, the id of the next item. It is absent at the end of the turn. */
  before?: string;
}

/** The frames show these steps whole, or they change nothing by themselves. */
const EVIDENT = ['say', 'think', 'propose', 'plan', 'stdin', 'wait', 'gate', 'compact'];

/** What to keep of the steps that were served in a turn. Their texts, commands and patches are never kept. */
export function keptSteps(served: NumberedStep[], turn: Turn): KeptStep[] {
  // An item's id is its step's id with a prefix, unless the script gave it one.
  const itemIds = new Map([...turn.items.keys()].map((itemId) => [itemId.replace(/^[a-z]+_/, ''), itemId]));
  const kept: KeptStep[] = [];
  let unplaced: KeptStep[] = [];
  // A failure is served again for each retry.
  for (const { step, id } of new Map(served.map((numbered) => [numbered.id, numbered])).values()) {
    const ownId =
      stringAt(step as JsonObject, 'id') ??
      stringAt(step as JsonObject, 'item', 'call_id') ??
      stringAt(step as JsonObject, 'item', 'id');
    const item = ownId !== undefined && turn.items.has(ownId) ? ownId : itemIds.get(id);
    const harmless = harmlessPart(step as JsonObject);
    if (item !== undefined) {
      for (const earlier of unplaced) earlier.before = item;
      unplaced = [];
      if (harmless) kept.push({ step: harmless, item });
    } else if (!isEvident(step as JsonObject)) {
      const entry =
        harmless && harmless.tool !== 'exec_command' ? { step: harmless } : { omitted: kindOf(step) };
      kept.push(entry);
      unplaced.push(entry);
    }
  }
  return kept;
}

/**
 * The part of a step that is safe to repeat, if it has one. A re-drive applies this again to what it reads, since
 * a recording may have been edited.
 */
export function harmlessPart(step: JsonObject): JsonObject | undefined {
  const { http, fail, usage, event, tool, arguments: input } = step;
  const status = valueAt(http, 'status');
  if (typeof status === 'number' && status >= 400 && status < 600) return { http };
  if (fail === 'disconnect' || isObject(fail)) return { fail };
  if (isObject(usage)) return { usage };
  if (isObject(event)) return isAboutResponse(event) ? { event } : undefined;
  const names =
    typeof tool === 'string' && step.namespace === undefined ? TOOL_ARGUMENTS.get(tool) : undefined;
  if (!names || !isObject(input)) return undefined;
  return {
    tool,
    arguments: Object.fromEntries(Object.entries(input).filter(([name]) => names.includes(name))),
  };
}

/** An event about an item may hold a tool call, and its item shows in the frames anyway. */
function isAboutResponse(event: JsonObject): boolean {
  const aboutItem: (Json | undefined)[] = [
    event.item,
    event.item_id,
    event.delta,
    valueAt(event, 'response', 'output'),
  ];
  return (
    aboutItem.every((value) => value === undefined) && !(stringAt(event, 'type') ?? '').endsWith('.completed')
  );
}

function isEvident(step: JsonObject): boolean {
  if (isObject(step.event)) return !isAboutResponse(step.event);
  return step.tool === 'update_plan' || EVIDENT.some((key) => key in step);
}

function kindOf(step: NumberedStep['step']): string {
  return stringAt(step as JsonObject, 'tool') ?? Object.keys(step)[0] ?? '';
}
