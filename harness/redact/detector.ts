import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import type { RedactRule } from '../config/config.ts';
import { isMasked, TEMP } from '../protocol/placeholders.ts';
import { isObject, mapJson, typeOf, type Json, type JsonObject } from '../wire/json.ts';
import { isWithin, type Path } from '../wire/path.ts';
import { anyOf } from '../wire/regexp.ts';
import { fieldAt, type Field, type PrivateField } from './fields.ts';
import { KnownValues } from './known-values.ts';
import { isOpaque, isPathOrUrl, SCHEME } from './looks.ts';
import { PatternDetector } from './patterns/pattern-detector.ts';
import { ScriptText } from './script-text.ts';
import { disentangle, eachMatch, replaceSpans, spanAt, type Span, type Substitute } from './span.ts';
import { decodeBase64, spellingsOf } from './spellings.ts';

/** Ids, methods and paths repeat in every frame, so what a short text holds is remembered. */
const REMEMBERED = { length: 256, texts: 20_000 };

/** Finds the private values and the placeholders in a text or a frame, by their look, their place or being known. */
export class Detector {
  readonly known = new KnownValues();
  readonly script: ScriptText;
  readonly #rules: RegExp[];
  readonly #remembered = new Map<string, Span[]>();
  readonly #patterns = new PatternDetector();
  /** The latest line of a stream, if it held nothing outside its chunk. The next one is mostly its copy. */
  #plainChunk: JsonObject | undefined;

  constructor(rules: RedactRule[] = [], script = new ScriptText()) {
    this.script = script;
    this.#rules = rules.map(
      ({ pattern, value = '' }) => new RegExp(pattern ?? anyOf(spellingsOf(value)), 'gm'),
    );
  }

  /** From now on, a value that this script holds is left alone unless it is known to be private. */
  spare(script: Json | undefined): void {
    if (script === undefined) return;
    this.script.add(script);
    this.#forget();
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
    if (streamed && this.#plainChunk && hasSameTexts(this.#plainChunk, root, streamed)) return root;
    let isPlain = true;
    const noting: Substitute = (span, text, path) => {
      isPlain = false;
      return substitute(span, text, path);
    };
    const rewritten = mapJson(root, {
      key: (key) => this.#rewriteText(key, 'key', noting, []),
      leaf: (value, path, parent) => {
        if (typeof value !== 'string' || typeOf(value) !== 'string') return value;
        if (streamed && isWithin(path, streamed)) return value;
        return this.#rewriteText(value, fieldAt(root, path, parent, value), noting, path);
      },
    });
    this.#plainChunk = streamed && isPlain ? root : undefined;
    return rewritten;
  }

  /**
   * Remembers a value, so that it is also found where nothing gives it away. A guess may be wrong, so of those only a
   * secret is remembered that no ordinary text would hold.
   */
  learn({ kind, value, basis }: Span): undefined {
    if (kind === 'secret' || kind === 'id') {
      const isSure = basis === 'field' || basis === 'credential';
      if (isSure || (basis === 'guess' && isDistinctive(value))) this.known.addSecret(kind, value);
    } else if (basis === 'field') {
      if (kind === 'user' || kind === 'host') this.known.addName(kind, value);
      else if (kind === 'path' && value !== TEMP) this.known.addName('user', posix.basename(value));
    }
  }

  /** Starts to look for what has been learnt since the last call, and says whether there was anything. */
  adopt(): boolean {
    const hasLearnt = this.known.adopt();
    if (hasLearnt) this.#forget();
    return hasLearnt;
  }

  #forget(): void {
    this.#remembered.clear();
    this.#plainChunk = undefined;
  }

  #rewriteText(text: string, field: Field | 'key', substitute: Substitute, path: Path): string {
    if (field === 'base64') return this.#rewriteBase64(text, substitute, path);
    let spans = this.find(text);
    if (typeof field === 'object') spans = this.#coverField(text, field, spans);
    else if (spans.length === 0 || (field === 'agent-path' && /^\/root(?:\/\w+){0,16}$/.test(text)))
      return text;
    else if (field === 'folder') spans = spans.map(confirmHome);
    else if (field === 'vocabulary' ? /^\w[\w/.-]*$/.test(text) : field === 'key' && /^\w*$/.test(text)) {
      spans = spans.filter(({ basis }) => basis !== 'word');
    }
    return replaceSpans(text, spans, substitute, path);
  }

  /** A private field is hidden as a whole, but for the `Bearer` before a token. */
  #coverField(text: string, { kind, basis }: PrivateField, spans: Span[]): Span[] {
    const start = SCHEME.exec(text)?.[0].length ?? 0;
    const value = text.slice(start);
    const [only] = spans;
    if (only?.start === start && only.end === text.length && only.basis !== 'word') {
      return only.basis === 'guess' && only.kind !== 'path' ? [{ ...only, basis }] : spans;
    }
    if (isMasked(value) || (!this.known.has(value) && this.script.holds(value))) return spans;
    return [spanAt(start, value, kind, basis)];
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
      eachMatch(rule, text, ({ 0: value, index }) => found.push(spanAt(index, value, 'secret', 'rule')));
    }
    return disentangle(
      found.filter(
        ({ start, end, basis }) => basis !== 'guess' || !this.script.holds(text.slice(start, end)),
      ),
    );
  }
}

/** Whether a line has no key or text that an earlier one lacks, apart from its chunk. */
function hasSameTexts(earlier: JsonObject, line: JsonObject, [outer, inner]: Path): boolean {
  const isSame = (a: Json | undefined, b: Json | undefined) =>
    a === b || (typeof a === 'number' && typeof b === 'number');
  for (const key in line) if (key !== outer && !isSame(earlier[key], line[key])) return false;
  const [before, after] = [earlier[outer!], line[outer!] as JsonObject];
  if (!isObject(before)) return false;
  for (const key in after) if (key !== inner && !isSame(before[key], after[key])) return false;
  return true;
}

function isDistinctive(value: string): boolean {
  return isOpaque(value) || (value.length >= 16 && !/\s/.test(value) && !isPathOrUrl(value));
}

/** What looks like a home is one, where the protocol names a folder. */
function confirmHome(span: Span): Span {
  return span.start === 0 && span.kind === 'path' && span.basis === 'guess'
    ? { ...span, basis: 'field' }
    : span;
}
