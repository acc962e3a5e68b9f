import type { MatchConfig, MatchRule } from '../../config/config.ts';
import { DIRECTORY_KEYS, ENVELOPE_KEYS, VOLATILE_CLIENT_FIELDS } from '../../protocol/client-traffic.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import { differences, type Difference } from '../../wire/difference.ts';
import type { Frame } from '../../wire/frame.ts';
import { mapStrings, type Json } from '../../wire/json.ts';
import { isWithin, parsePath, type Path } from '../../wire/path.ts';
import { allowancesOf } from './allowances.ts';
import type { Binding, LiveValues } from './live-values.ts';
import { Tolerance, type ToleranceOptions } from './tolerance.ts';

interface Field {
  method: string | undefined;
  path: Path;
}

/** Compares live client frames with recorded ones. Equal frames cost one walk, and nothing else is loaded. */
export class Matcher {
  readonly values: LiveValues;
  readonly #process: RecordedProcess;
  readonly #tolerance: Tolerance;
  readonly #ignored: Field[];
  readonly #strict: Field[];

  constructor(config: MatchConfig, options: ToleranceOptions) {
    this.values = options.values;
    this.#process = options.process;
    this.#tolerance = new Tolerance(options);
    this.#ignored = config.ignore.map(toField);
    this.#strict = config.strict.filter(({ path }) => path !== undefined).map(toField);
  }

  /** If the frames match, binds the values that differ and returns the new bindings. */
  match(method: string, recorded: Frame, live: Frame): Binding[] | undefined {
    if (isPlainCopy(recorded, live, true)) return [];
    return this.values.attempt(() => this.#compare(method, recorded, live).next().done === true);
  }

  /** Whether a live folder stands for a recorded working directory. If so, it is bound to it. */
  matchDirectory(recorded: string, live: string): boolean {
    return this.#tolerance.directory(recorded, live);
  }

  /** Why the frames do not match. It binds nothing. */
  explain(method: string, recorded: Frame, live: Frame): Difference[] {
    const found: Difference[] = [];
    this.values.attempt(() => {
      for (const difference of this.#compare(method, recorded, live)) found.push(difference);
      return false;
    });
    return found;
  }

  /** A live frame in which a folder or an id that may differ does not stand out, unless it is the difference. */
  inRecordedTerms(live: Frame, found: Difference[]): Frame {
    const texts = new Map<string, string>();
    this.values.attempt(() => {
      for (const { before, after } of found) {
        if (typeof before === 'string' && typeof after === 'string')
          texts.set(after, this.#tolerance.withoutTolerated(before, after));
      }
      return false;
    });
    const recorded = new Set(found.map(({ before }) => before));
    return mapStrings(live, (text) => {
      const restored = this.values.restore(texts.get(text) ?? text);
      return recorded.has(restored) ? text : restored;
    });
  }

  *#compare(method: string, recorded: Frame, live: Frame): Generator<Difference> {
    const covers = (fields: Field[], path: Path) =>
      fields.some((field) => (field.method ?? method) === method && isWithin(path, field.path));
    // Directories are bound during the walk, so that the paths below them can be judged after it.
    const same = (before: Json | undefined, after: Json | undefined, path: Path) =>
      (path.length === 1 && ENVELOPE_KEYS.has(path[0] as string)) ||
      (typeof before === 'string' &&
        typeof after === 'string' &&
        DIRECTORY_KEYS.has(keyOf(path)) &&
        !covers(this.#strict, path) &&
        this.#tolerance.directory(before, after));

    const found = new Set(differences(recorded, live, { same }));
    const { defaults } = allowancesOf(this.#process);
    for (const difference of found) {
      const { path, before, after } = difference;
      if (covers(this.#strict, path)) {
        // No client's project is really at `/workspace`.
        if (typeof before !== 'string' || after !== this.values.assumedPath(before)) yield difference;
      } else if (covers(this.#ignored, path) || covers(VOLATILE_CLIENT_FIELDS, path)) {
        continue;
      } else if (defaults.some((field) => covers([field], path) && isSpeltOut(difference, field.value))) {
        continue;
      } else if (typeof before === 'string' && typeof after === 'string') {
        if (!this.#textsFit(before, after, keyOf(path))) yield difference;
      } else {
        const renamed = after === undefined ? this.#renamed(difference, found) : undefined;
        if (!renamed) yield difference;
        else {
          found.delete(renamed);
          for (const inner of differences(before, renamed.after)) {
            found.add({ ...inner, path: [...path, ...inner.path] });
          }
        }
      }
    }
  }

  #textsFit(recorded: string, live: string, key: string): boolean {
    if (key.endsWith('Base64')) return this.#tolerance.text(decodeText(recorded), decodeText(live));
    return (
      this.#tolerance.text(recorded, live) ||
      (/path$/i.test(key) && this.#tolerance.wholePath(recorded, live))
    );
  }

  /** The live key that stands for a recorded one with a path in it, as in `projects."/workspace"`. */
  #renamed({ path }: Difference, found: Set<Difference>): Difference | undefined {
    const key = path.at(-1);
    if (typeof key !== 'string' || /^[\w.]*$/.test(key)) return undefined;
    return [...found].find(
      (other) =>
        other.before === undefined &&
        other.path.length === path.length &&
        isWithin(other.path, path.slice(0, -1)) &&
        this.#tolerance.text(key, String(other.path.at(-1))),
    );
  }
}

/** The common case: the values are equal, and name no directory that would have to be bound. */
function isPlainCopy(recorded: Json | undefined, live: Json | undefined, isFrame = false): boolean {
  if (typeof recorded !== 'object' || recorded === null || typeof live !== 'object' || live === null)
    return recorded === live;
  if (Array.isArray(recorded) || Array.isArray(live)) {
    return (
      Array.isArray(recorded) &&
      Array.isArray(live) &&
      recorded.length === live.length &&
      recorded.every((item, at) => isPlainCopy(item, live[at]))
    );
  }
  for (const key in live)
    if (!Object.hasOwn(recorded, key) && !(isFrame && ENVELOPE_KEYS.has(key))) return false;
  for (const key in recorded) {
    if (isFrame && ENVELOPE_KEYS.has(key)) continue;
    if (
      (recorded[key] && DIRECTORY_KEYS.has(key)) ||
      !Object.hasOwn(live, key) ||
      !isPlainCopy(recorded[key], live[key])
    )
      return false;
  }
  return true;
}

/** What is not text, such as an image, stays as it is. */
function decodeText(base64: string): string {
  const text = Buffer.from(base64, 'base64').toString();
  return Buffer.from(text).toString('base64') === base64 ? text : `\0${base64}`;
}

function toField({ method, path }: MatchRule): Field {
  return { method, path: parsePath(path ?? '') };
}

function isSpeltOut({ before, after }: Difference, value: string): boolean {
  return [before, after].includes(undefined) && (before ?? after) === value;
}

function keyOf(path: Path): string {
  return path.findLast((key) => typeof key === 'string') ?? '';
}
