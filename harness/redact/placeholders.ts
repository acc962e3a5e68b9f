import {
  kindOfPlaceholder,
  numberedFolder,
  PLACEHOLDER,
  placeholderOf,
  type ValueKind,
} from '../protocol/placeholders.ts';
import { eachMatch, spanAt, type Span } from './span.ts';

export function findPlaceholders(text: string, found: Span[]): void {
  eachMatch(PLACEHOLDER, text, ({ 0: value, index }) =>
    found.push(spanAt(index, value, kindOfPlaceholder(value), 'placeholder')),
  );
}

/** Hands out placeholders: one for each value, numbered in the order of asking. */
export class Placeholders {
  readonly #given = new Map<string, string>();
  readonly #taken = new Set<string>();
  #folders: [from: string, to: string][] = [];
  readonly #counts = new Map<string, number>();

  /** Keeps a placeholder that the input already holds from standing for a second value. */
  reserve(placeholder: string): void {
    this.#taken.add(placeholder.replace('%40', '@'));
  }

  of(kind: ValueKind, value: string): string {
    const series = kind === 'id' && /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value) ? 'uuid' : kind;
    if (series === 'platform') return placeholderOf(series, 1);
    return this.#assign(series, value, (number) => placeholderOf(series, number));
  }

  ofFolder(role: string, folder: string): string {
    return this.#assign(role, folder, (number) => numberedFolder(role, number));
  }

  /** Gives folders such as `/workspace` other names, for `ofGivenFolder`. */
  rename(folders: Record<string, string>): void {
    this.#folders = Object.entries(folders);
    for (const [, name] of this.#folders) this.reserve(name);
  }

  /** A placeholder that the caller chose, which may lie in a folder that was renamed. */
  ofGivenFolder(path: string): string {
    const [from, to] = this.#folders.find(([folder]) => `${path}/`.startsWith(`${folder}/`)) ?? [path, path];
    return to + path.slice(from.length);
  }

  #assign(series: string, value: string, format: (number: number) => string): string {
    const key = `${series} ${value}`;
    let placeholder = this.#given.get(key);
    if (placeholder !== undefined) return placeholder;
    let count = this.#counts.get(series) ?? 0;
    do placeholder = format(++count);
    while (this.#taken.has(placeholder));
    this.#counts.set(series, count);
    this.#given.set(key, placeholder);
    return placeholder;
  }
}
