import type { Edit } from '../edits/edit.ts';
import type { EditedFrame } from '../edits/preview.ts';
import { unknownKeysOf } from '../schema/ignored-keys.ts';
import { frameKey, type Api } from '../schema/protocol.ts';
import { FrameValidator, type Violation } from '../schema/validator.ts';
import { differences } from '../wire/difference.ts';
import { isObject, stringifyJson, type Json, type JsonObject } from '../wire/json.ts';
import { isWithin } from '../wire/path.ts';

/** Holds edits against one release's schema. It blames an edit only for what the edit itself has written. */
export class EditSchema {
  readonly #api: Api;
  readonly #strict: FrameValidator;
  #lenient: FrameValidator | undefined;

  constructor(api: Api) {
    this.#api = api;
    this.#strict = new FrameValidator(api);
  }

  /** The events of `codex exec` have a dot in their names, and no methods do. */
  checkMethod({ at }: Edit): Violation | undefined {
    const isKnown = at.includes('.') || [...this.#api.frames.values()].some(({ method }) => method === at);
    return isKnown ? undefined : { path: [], problem: `has no method ${at}` };
  }

  check(edited: EditedFrame): Violation | undefined {
    const { frame, original, combined, method, isPartial } = edited;
    if (edited.kind === 'event' || method === '') return undefined;
    const key = this.#keyOf(edited);
    if (!this.#api.frames.has(key))
      return original ? undefined : { path: [], problem: `sends no ${edited.kind} ${method}` };
    // A frame of an older release often lacks a field that is now required. That is not the edit's doing.
    const isIncomplete = isPartial || (original && this.#strict.check(key, original));
    const validator = isIncomplete ? (this.#lenient ??= lenientValidator(this.#api)) : this.#strict;
    const violation = validator.check(key, frame);
    const isCaused = violation && !(original && validator.check(key, original));
    if (isCaused && (!combined || validator.check(key, combined))) return narrow(violation, edited);
    const path = unknownKeysOf(this.#api, key, frame).find((unknown) => edited.writes(unknown));
    return path && { path, problem: 'is not a field that the release has' };
  }

  /** Where no frame was recorded, the schema says whether the method is that of a response. */
  #keyOf({ kind, method, isPartial }: EditedFrame): string {
    const keys = (isPartial ? (['response', 'notification', 'request'] as const) : [kind]).map((one) =>
      frameKey({ sender: 'server', kind: one === 'event' ? 'other' : one, method }),
    );
    return keys.find((key) => this.#api.frames.has(key)) ?? keys[0]!;
  }
}

/** A union is refused as a whole. Where an edit changes one value in it, that value is the cause. */
function narrow(violation: Violation, { original, frame }: EditedFrame): Violation {
  const causes = differences(original, frame).filter(({ path }) => isWithin(path, violation.path));
  const { path, after } = (causes.length === 1 && causes[0]) || {};
  if (!path || after === undefined || (typeof after === 'object' && after !== null)) return violation;
  return { path, problem: `cannot be ${stringifyJson(after).slice(0, 80)}` };
}

/** It checks the fields that a frame has, and requires none. Several variants of a union may then fit. */
function lenientValidator(api: Api): FrameValidator {
  const loosen = (value: Json | undefined): Json | undefined => {
    if (Array.isArray(value)) return value.map((item) => loosen(item)!);
    if (!isObject(value)) return value;
    const { required, oneOf, ...rest } = value;
    // Under `properties`, these two are the names of fields, and hold a schema and not a list.
    const kept = {
      ...rest,
      ...(!Array.isArray(required) && required !== undefined && { required }),
      ...(oneOf !== undefined && { [Array.isArray(oneOf) ? 'anyOf' : 'oneOf']: oneOf }),
    };
    return Object.fromEntries(Object.entries(kept).map(([key, item]) => [key, loosen(item)]));
  };
  const frames = [...api.frames].map(
    ([key, type]) => [key, { ...type, source: loosen(type.source) as JsonObject }] as const,
  );
  return new FrameValidator({ ...api, bundle: loosen(api.bundle) as JsonObject, frames: new Map(frames) });
}
