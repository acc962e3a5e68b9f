import type { Message } from '../conversation/model.ts';
import { MODEL_DEFAULTS, unknownModelOf } from '../protocol/catalogues.ts';
import { isAtLeast } from '../findings.ts';
import { stringifyJson } from '../wire/json.ts';
import type { Lane } from './lanes.ts';
import { drift, type Drift } from './rules.ts';

/** A difference, with the message that shows it and that message's lane. */
export interface Located {
  drift: Drift;
  at: Message;
  lane?: Lane;
}

/** After one of these a turn goes another way, so the frames that it moves or adds in its lane are not reported. */
const DIVERTING = new Set([
  'request-refused',
  'request-accepted',
  'server-request-added',
  'server-request-removed',
  'item-never-completes',
  'error-added',
]);
const DIVERTED = new Set(['frame-added', 'count-changed', 'order-changed', 'client-changed']);

export function withoutDiverted(found: Located[]): Located[] {
  const lanes = new Set(found.filter(({ drift }) => DIVERTING.has(drift.rule)).map(({ lane }) => lane?.name));
  lanes.delete(undefined);
  return found.filter(({ drift, lane }) => !DIVERTED.has(drift.rule) || !lanes.has(lane?.name));
}

/** A model that Codex does not know runs with fewer tools, which can cause any of these. */
const OF_UNKNOWN_MODEL = new Set([...DIVERTED, 'frame-removed', 'server-request-removed', 'value-changed']);

/** Where the newer side warns that it does not know a thread's model, that is the finding, and it lists its effects. */
export function foldRetiredModels(found: Located[]): Located[] {
  const warnings = new Map<string | undefined, Located & { model: string }>();
  for (const located of found) {
    const model = located.drift.frames?.before ? undefined : unknownModelOf(located.at.entry.frame);
    if (model !== undefined && !warnings.has(located.lane?.thread))
      warnings.set(located.lane?.thread, { ...located, model });
  }
  const isEffect = ({ drift, lane }: Located) =>
    OF_UNKNOWN_MODEL.has(drift.rule) && warnings.has(lane?.thread);
  const retired = [...warnings].map(([thread, { model, ...warning }]) => {
    const effects = found
      .filter(
        (other) => isEffect(other) && other.lane?.thread === thread && other.drift.severity !== 'additive',
      )
      .map((other) => other.drift);
    const breaking = effects.filter(({ severity }) => isAtLeast(severity, 'breaking'));
    const lines = [
      ...new Set([...breaking, ...effects].map(({ message }) => `Probably because of that: ${message}`)),
    ];
    const { line, method, frames } = warning.drift;
    const finding = drift('model-retired', model, {
      message: `Codex no longer knows the model ${model}`,
      severity: breaking.length > 0 ? 'breaking' : 'risky',
      detail: lines.join('\n') || undefined,
      line,
      method,
      frames,
    });
    return { ...warning, drift: finding };
  });
  return [...retired, ...found.filter((located) => !isEffect(located))];
}

/** A value that follows from the default model is the catalogue's content, unless the client asked for it. */
export function asModelDefault(found: Drift, wasAskedFor: (value: string) => boolean): Drift {
  const { rule, method, path = '', changes: [change] = [] } = found;
  const what = rule === 'value-changed' && MODEL_DEFAULTS.get(path.slice(path.lastIndexOf('.') + 1));
  if (!what || !change?.before || !change.after || path.includes('.item.')) return found;
  if (typeof change.before === 'string' && wasAskedFor(change.before)) return found;
  const message = `${what} changed from ${stringifyJson(change.before)} to ${stringifyJson(change.after)}`;
  return drift('catalogue-changed', what, { message, method, path, changes: [change], notable: true });
}
