import { HOME, TEMP } from '../protocol/placeholders.ts';
import type { PrivateKind } from '../protocol/private.ts';
import { valueAt, type JsonObject } from '../wire/json.ts';
import type { Path } from '../wire/path.ts';
import type { Detector } from './detector.ts';
import { learnFolders } from './machine.ts';
import { chunkOf, withChunk } from './streams/chunk.ts';
import { respell } from './patterns/folders.ts';
import { Placeholders } from './placeholders.ts';
import { createReducer, showsRealUse } from './reduce.ts';
import type { Span } from './span.ts';
import { OpenStreams } from './streams/open-streams.ts';

/** The object on a line of a recording, with whatever else the caller keeps about it. */
export interface Line {
  content: JsonObject;
}

/** One reason why a line changed. */
export interface Leak {
  kind: PrivateKind | 'host-result';
  /** Where on the line, in keys that are not yet redacted. It is empty for a leak in a key. */
  path: Path;
}

export interface Hidden<T> {
  source: T;
  content: JsonObject;
  /** The first leak of each kind. Without any, `content` is the source's. */
  leaks: Leak[];
}

/** What the first pass tells the second. */
export interface Survey {
  /** The indexes of the lines after which a stream goes no further. */
  ends: Set<number>;
  /** Whether to reduce host-specific results. */
  reduce: boolean;
  /** The placeholders that the lines hold already. */
  placeholders: Set<string>;
  /** Whether some line will change. It is `undefined` if only the second pass can tell. */
  hasLeak: boolean | undefined;
}

/**
 * Redaction in two passes over the lines, since a value may occur before the line that shows it to be private.
 * Only the lines since the unsettled end of an open stream stay in memory.
 */
export class Passes {
  readonly placeholders = new Placeholders();
  readonly #detector: Detector;

  constructor(detector: Detector) {
    this.#detector = detector;
  }

  /** Learns what is private, and which placeholders are in use. */
  survey(lines: Iterable<Line>): Survey {
    let sawLeak = false;
    const placeholders = new Set<string>();
    const learn = (span: Span): undefined => {
      if (span.basis === 'placeholder') placeholders.add(span.value);
      else sawLeak = true;
      this.#learn(span);
    };
    const streams = new OpenStreams(this.#detector, learn);
    let reduce = false;
    let index = 0;
    for (const { content } of lines) {
      streams.endAt(content);
      this.#detector.spare(valueAt(content._meta, 'verbatim'));
      learnFolders(this.#detector.known, content);
      reduce ||= showsRealUse(content);
      const chunk = chunkOf(content);
      this.#detector.rewrite(content, learn, chunk?.path);
      if (chunk) streams.push(chunk, index, { text: chunk.text, done: ignore });
      // Replay rewrites each chunk on its own, where `/workspace` may be the start of `/workspaces`.
      if (chunk?.text.includes('/')) {
        for (const span of this.#detector.find(chunk.text))
          if (span.basis === 'placeholder') placeholders.add(span.value);
      }
      index++;
    }
    streams.endAll();
    const hasLearnt = this.#detector.adopt();
    const hasLeak = sawLeak || (hasLearnt || reduce ? undefined : false);
    return { ends: streams.ends, reduce, placeholders, hasLeak };
  }

  /** Yields the same lines in order, redacted. A chunk of a stream holds back the lines behind it until it is settled. */
  *hide<T extends Line>(lines: Iterable<T>, { ends, reduce }: Survey): Generator<Hidden<T>> {
    const streams = new OpenStreams(this.#detector, this.#substitute);
    const reduceResult = reduce ? createReducer() : undefined;
    const held: (Hidden<T> & { isSettled: boolean })[] = [];
    let index = 0;
    for (const source of lines) {
      const chunk = chunkOf(source.content);
      const line = {
        source,
        content: reduceResult?.(source.content) ?? source.content,
        leaks: [],
        isSettled: !chunk,
      };
      if (line.content !== source.content) note(line, 'host-result', ['result']);
      line.content = this.#detector.rewrite(
        line.content,
        (span, text, path) => {
          if (span.basis !== 'placeholder') note(line, span.kind, path);
          return this.#substitute(span, text);
        },
        chunk?.path,
      );
      held.push(line);
      if (chunk) {
        const done = (text: string, replaced: Span[]) => {
          line.isSettled = true;
          if (text === chunk.text) return;
          line.content = withChunk(line.content, chunk, text);
          for (const { kind } of replaced) note(line, kind, chunk.path);
        };
        streams.push(chunk, index, { text: chunk.text, done });
        if (ends.has(index)) streams.end(chunk.owner);
      }
      index++;
      if (!held[0]!.isSettled) continue;
      const unsettled = held.findIndex(({ isSettled }) => !isSettled);
      yield* held.splice(0, unsettled === -1 ? held.length : unsettled);
    }
    streams.endAll();
    yield* held;
  }

  /** Both passes over one object. */
  value<T extends JsonObject>(object: T): T {
    this.#detector.rewrite(object, this.#learn);
    this.#detector.adopt();
    return this.#detector.rewrite(object, this.#substitute);
  }

  readonly #learn = (span: Span): undefined => {
    if (span.basis === 'placeholder') this.placeholders.reserve(span.value);
    else this.#detector.learn(span);
  };

  readonly #substitute = ({ kind, value, basis }: Span, text: string): string | undefined => {
    if (basis === 'placeholder') return undefined;
    // Where nothing else shows how far a secret went, replay takes a placeholder for one word.
    if (basis === 'known' && kind === 'secret' && text.includes(' '))
      return text.replace(/\S+/g, (word) => this.placeholders.of(kind, word));
    if (kind !== 'path') return this.placeholders.of(kind, value);
    const { placeholder, isNumbered } =
      this.#detector.known.roleOf(value) ??
      (value === TEMP ? { placeholder: TEMP, isNumbered: false } : { placeholder: HOME, isNumbered: true });
    return respell(
      isNumbered
        ? this.placeholders.ofFolder(placeholder, value)
        : this.placeholders.ofGivenFolder(placeholder),
      text,
    );
  };
}

function note({ leaks }: { leaks: Leak[] }, kind: Leak['kind'], path: Path): void {
  if (!leaks.some((leak) => leak.kind === kind)) leaks.push({ kind, path: [...path] });
}

function ignore(): void {}
