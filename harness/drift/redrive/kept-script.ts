import type { Step } from '../../backend/script.ts';
import { harmlessPart } from '../../record/setup/script.ts';
import { groupBy } from '../../wire/group.ts';
import { isObject, stringAt, valueAt, type Json, type JsonObject } from '../../wire/json.ts';

/** The steps that a recording has kept of one turn's script. Where it has them, they go before what is inferred. */
export class KeptScript {
  /** The kinds of the steps that cannot be repeated. */
  readonly omitted: string[];
  /** Whether it says how the model failed, so that this need not be inferred. */
  readonly hasFailure: boolean;
  readonly #byItem: Map<string | undefined, JsonObject>;
  readonly #before: Map<string, { step: JsonObject }[]>;

  /** `entries` come from a file, so nothing about them is taken on trust. */
  constructor(entries: Json[]) {
    const read = entries.map((entry) => {
      const step = valueAt(entry, 'step');
      return { entry, item: stringAt(entry, 'item'), step: isObject(step) ? harmlessPart(step) : undefined };
    });
    const usable = read.flatMap(({ step, ...rest }) => (step ? [{ ...rest, step }] : []));
    const silent = usable.filter(({ item, step }) => item === undefined && step.tool !== 'exec_command');
    this.omitted = read
      .filter(({ step }) => !step)
      .map(({ entry }) => stringAt(entry, 'omitted') ?? 'unknown');
    this.hasFailure = silent.some(({ step }) => 'http' in step || 'fail' in step);
    this.#byItem = new Map(
      usable.filter(({ item }) => item !== undefined).map(({ item, step }) => [item, step]),
    );
    this.#before = groupBy(silent, ({ entry }) => stringAt(entry, 'before') ?? '');
  }

  /** The steps that left no item and came right before this one, or with no id at the end. Each is given once. */
  takeBefore(itemId = ''): Step[] {
    const entries = this.#before.get(itemId) ?? [];
    this.#before.delete(itemId);
    return entries.map(({ step }) => step as Step);
  }

  /** The inferred step for an item, with the arguments that the script gave its tool. */
  withArguments(itemId: string | undefined, inferred: Step): Step {
    const kept = this.#byItem.get(itemId);
    if (!kept || !isObject(kept.arguments)) return inferred;
    if (kept.tool === 'exec_command' && inferred.run !== undefined) {
      return { tool: kept.tool, arguments: { ...kept.arguments, cmd: inferred.run, login: false } };
    }
    return kept.tool === inferred.tool ? (kept as Step) : inferred;
  }
}
