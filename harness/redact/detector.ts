import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { isMasked, TEMP } from '../protocol/placeholders.ts';
import type { RedactRule } from '../config/config.ts';
import type { PrivateKind } from '../protocol/private.ts';
import { mapJson, typeOf, type JsonObject } from '../wire/json.ts';
import { isWithin, type Path } from '../wire/path.ts';
import { anyOf } from '../wire/regexp.ts';
import { fieldAt, type Field } from './fields.ts';
import { PatternDetector } from './patterns/pattern-detector.ts';
import { KnownValues } from './known-values.ts';
import { isOpaque } from './names.ts';
import { disentangle, eachMatch, replaceSpans, spanAt, type Span, type Substitute } from './span.ts';
import { decodeBase64, spellingsOf } from './spellings.ts';

/** Ids, methods and paths repeat in every frame, so what a short text holds is remembered. */
const REMEMBERED = { length: 256, texts: 20_000 };

/** Finds the private values and the placeholders in a text or a frame, by their look, their place or being known. */
export class Detector {
  readonly known = new KnownValues();
  readonly #rules: RegExp[];
  readonly #remembered = new Map<string, Span[]>();
  readonly #patterns = new PatternDetector();

  constructor(rules: RedactRule[] = []) {
    this.#rules = rules.map(
      ({ pattern, value = '' }) => new RegExp(pattern ?? anyOf(spellingsOf(value)), 'gm'),
    );
  }

  /** The spans of a text, in order and apart. */
  find(text: string): Span[] {
    if (text.length > REMEMBERED.length) return this.#search(text);
    if (this.#remembered.size > REMEMBERED.texts) this.#remembered.clear();
    let spans = this.#remembered.get(text);
    if (!spans) this.#remembered.set(text, (spans = this.#search(text)));
    return spans;
  }

  /** Replaces the spans in every key and string, but for one that is part of a stream. What does not change is shared. */
  rewrite<T extends JsonObject>(root: T, substitute: Substitute, streamed?: Path): T {
    return mapJson(root, {
      key: (key) => this.#rewriteText(key, 'key', substitute, []),
      leaf: (value, path, parent) => {
        if (typeof value !== 'string' || typeOf(value) !== 'string') return value;
        if (streamed && isWithin(path, streamed)) return value;
        return this.#rewriteText(value, fieldAt(root, path, parent, value), substitute, path);
      },
    });
  }

  /** Remembers what was found by its look or its place, so that it is also found without them. */
  learn({ kind, value, basis }: Span): void {
    if (basis !== 'guess' && basis !== 'field') return;
    if (kind === 'user' || kind === 'host') this.known.addName(kind, value);
    else if (kind === 'path' && value !== TEMP) this.known.addName('user', posix.basename(value));
    else if (
      (kind === 'secret' || kind === 'id') &&
      (basis === 'field' || value.length >= 12 || isOpaque(value))
    ) {
      this.known.addSecret(kind, value);
    }
  }

  /** Starts to look for what has been learnt since the last call. */
  adopt(): void {
    if (this.known.adopt()) this.#remembered.clear();
  }

  #rewriteText(text: string, field: Field | 'key', substitute: Substitute, path: Path): string {
    if (field === 'base64') return this.#rewriteBase64(text, substitute, path);
    let spans = this.find(text);
    if (field === 'text' || field === 'key' || field === 'vocabulary' || field === 'agent-path') {
      if (spans.length === 0) return text;
      if (field === 'agent-path' && /^\/root(?:\/\w+){0,16}$/.test(text)) return text;
      const isCodexWord =
        field === 'vocabulary' ? /^\w[\w/.-]*$/.test(text) : field === 'key' && /^\w*$/.test(text);
      if (isCodexWord) spans = spans.filter(({ basis }) => basis !== 'word');
    } else {
      spans = this.#coverField(text, field, spans);
    }
    return replaceSpans(text, spans, substitute, path);
  }

  /** A private field is hidden as a whole, but for the `Bearer` before a token. */
  #coverField(text: string, field: PrivateKind | 'setting', spans: Span[]): Span[] {
    const start = /^(?:Bearer|Basic|Token) +(?=\S)/i.exec(text)?.[0].length ?? 0;
    const value = text.slice(start);
    const [only] = spans;
    if (only?.start === start && only.end === text.length && only.basis !== 'word') {
      return only.basis === 'guess' && only.kind !== 'path' ? [{ ...only, basis: 'field' }] : spans;
    }
    if (isMasked(value)) return spans;
    if (field === 'setting') return [spanAt(start, value, 'secret', isOpaque(value) ? 'field' : 'setting')];
    return [spanAt(start, value, field, 'field')];
  }

  /** Files and output travel as base64. What is not text, such as an image, stays as it is. */
  #rewriteBase64(encoded: string, substitute: Substitute, path: Path): string {
    const bytes = decodeBase64(encoded);
    if (!bytes) return this.#rewriteText(encoded, 'text', substitute, path);
    if (!isUtf8(bytes)) return encoded;
    return Buffer.from(this.#rewriteText(bytes.toString(), 'text', substitute, path)).toString('base64');
  }

  #search(text: string): Span[] {
    const found = this.#patterns.find(text);
    this.known.find(text, found);
    for (const rule of this.#rules) {
      eachMatch(rule, text, ({ 0: value, index }) => found.push(spanAt(index, value, 'secret', 'known')));
    }
    return disentangle(found);
  }
}
