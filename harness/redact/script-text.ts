import { isObject, type Json } from '../wire/json.ts';
import { TextIndex } from './text-index.ts';

/** A shorter value has to stand as a word, since it may well be a part of another by chance. */
const UNMISTAKABLE = 8;
/** Codex quotes a command anew for the shell, and JSON inside a text has escapes of its own. */
const QUOTING = /["'\\]/g;

/**
 * What a model script says. A value that only looks private is the author's own data if the script holds it,
 * wherever Codex repeats it: in a message, a diff, a command or its output.
 */
export class ScriptText {
  #text = '';
  #index: TextIndex | undefined;
  readonly #answers = new Map<string, boolean>();

  constructor(script?: Json) {
    this.add(script);
  }

  get text(): string {
    return this.#text;
  }

  /** The values that were asked for and found. */
  get found(): string[] {
    return [...this.#answers].flatMap(([value, isHeld]) => (isHeld ? value : []));
  }

  add(script: Json | undefined): void {
    const text = textsOf(script).join('\n');
    if (text === '') return;
    this.#text += `\n${text}`;
    this.#index = undefined;
    this.#answers.clear();
  }

  holds(value: string): boolean {
    if (this.#text === '') return false;
    let isHeld = this.#answers.get(value);
    if (isHeld === undefined) this.#answers.set(value, (isHeld = this.#search(value.replace(QUOTING, ''))));
    return isHeld;
  }

  #search(value: string): boolean {
    const index = (this.#index ??= new TextIndex(`${this.#text}\n${this.#text.replace(QUOTING, '')}`));
    // One letter may stand before a word, as in `-p` and `\n`.
    const isWord = (at: number) =>
      !/[A-Za-z]{2}/.test(index.text.slice(Math.max(0, at - 2), at)) &&
      !/[A-Za-z]/.test(index.text[at + value.length] ?? '');
    return value !== '' && index.some(value, (at) => value.length >= UNMISTAKABLE || isWord(at));
  }
}

/** A list of strings is also read as one text, because a script gives a message as a list of deltas. */
function textsOf(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => [key, ...textsOf(item)]);
  if (!Array.isArray(value)) return [];
  const isTexts = value.every((item) => typeof item === 'string');
  return isTexts ? [value.join('\n'), value.join('')] : value.flatMap(textsOf);
}
