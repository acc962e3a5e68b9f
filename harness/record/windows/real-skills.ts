import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { realPath } from '../../files.ts';
import { USER_SKILLS } from '../../protocol/windows.ts';
import { parseFrame } from '../../wire/frame.ts';
import { isObject, stringAt, stringifyJson, type Json } from '../../wire/json.ts';
import { LineSplitter } from '../../wire/lines.ts';

/**
 * On Windows Codex asks the system for the user's home, so it finds the skills there whatever its environment
 * says. This takes them out of its output, which leaves what it says where that home is empty.
 */
export class RealSkills {
  /** Each skill's file, by the way that leads to it and by where it really is. */
  readonly #files: string[];

  constructor(homes: string[]) {
    const files = [...new Set(homes)].flatMap((home) => skillsIn(join(home, USER_SKILLS.folder), 0));
    this.#files = [...new Set(files.flatMap((file) => [file, realPath(file)]).map(comparable))];
  }

  /** Passes on a stream of Codex's. Without skills to hide, it does not wait for whole lines. */
  read(stream: Readable, take: (bytes: Buffer) => void): void {
    if (this.#files.length === 0) return void stream.on('data', take);
    const lines = new LineSplitter((line, encoding) => {
      const kept = this.#isNamedIn(line) ? this.#withoutSkills(line) : line;
      if (kept !== undefined) take(Buffer.from(`${kept}\n`, encoding));
    });
    stream.on('data', (bytes: Buffer) => lines.write(bytes)).once('end', () => lines.end());
  }

  /** A result loses its entries for those skills. A log line or a warning about one is left out whole. */
  #withoutSkills(line: string): string | undefined {
    const frame = parseFrame(line);
    if (!frame || this.#isNamedIn(stringAt(frame, 'params', 'message') ?? '')) return undefined;
    return frame.result === undefined ? line : stringifyJson({ ...frame, result: this.#prune(frame.result) });
  }

  #prune(value: Json): Json {
    if (Array.isArray(value))
      return value
        .filter((item) => !this.#isNamedIn(stringAt(item, 'path') ?? ''))
        .map((item) => this.#prune(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#prune(item!)]));
  }

  #isNamedIn(text: string): boolean {
    if (!/SKILL\.md/i.test(text)) return false;
    const plain = comparable(text);
    return this.#files.some((file) => plain.includes(file));
  }
}

/** Windows ignores case and takes either separator, and JSON doubles a backslash. */
function comparable(text: string): string {
  return text.replace(/[\\/]+/g, '/').toLowerCase();
}

/** It follows links, as Codex does. */
function skillsIn(path: string, depth: number): string[] {
  let entries;
  try {
    entries = depth > USER_SKILLS.depth ? [] : readdirSync(path, { withFileTypes: true });
  } catch {
    return []; // It is no folder, or one that Codex cannot read either.
  }
  return entries.flatMap((entry) => {
    const inner = join(path, entry.name);
    if (entry.name.toLowerCase() === USER_SKILLS.file.toLowerCase()) return inner;
    return entry.isFile() || entry.name.startsWith('.') ? [] : skillsIn(inner, depth + 1);
  });
}
