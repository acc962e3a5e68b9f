import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../errors.ts';
import { makeFolder } from '../../files.ts';
import { TEMP } from '../../protocol/placeholders.ts';
import { roleOf } from '../../protocol/roles.ts';
import type { Recording } from '../../recording/format.ts';
import { placeholdersIn } from '../../redact/template.ts';
import type { Frame } from '../../wire/frame.ts';
import { arrayAt, stringAt, valueAt, type Json } from '../../wire/json.ts';
import type { Privacy } from '../match/privacy.ts';
import { confine } from './confine.ts';

/** A file with its new content. One that is removed has none. */
type Edit = [path: string, content?: string];

/** The changes that a frame reports as made. */
export function fileChangesOf(frame: Frame): Json[] {
  if (roleOf(frame.method) !== 'item-completed') return [];
  const item = valueAt(frame.params, 'item');
  const isMade = stringAt(item, 'type') === 'fileChange' && stringAt(item, 'status') === 'completed';
  return isMade ? arrayAt(item, 'changes') : [];
}

/** Makes a recording's file changes. It writes the bytes that Codex wrote, or nothing. */
export class FileWriter {
  readonly #privacy: Privacy;
  /** Texts that look like placeholders and stand for themselves. */
  readonly #verbatim: Set<string>;
  /** The files that earlier changes made, which a later one may replace. */
  readonly #made = new Set<string>();

  constructor({ processes }: Recording, privacy: Privacy) {
    this.#privacy = privacy;
    this.#verbatim = new Set(
      processes.flatMap(({ meta }) => [...(meta.verbatim ?? []), ...Object.keys(meta.folders ?? {})]),
    );
  }

  /** Makes the changes of one item below `roots`. If one does not fit it makes none, and returns why. */
  async apply(changes: Json[], roots: string[]): Promise<string | undefined> {
    try {
      const edits = await Promise.all(changes.map((change) => this.#editsOf(change, roots)));
      for (const [path, content] of edits.flat()) {
        if (content === undefined) {
          rmSync(path, { force: true });
        } else {
          if (!existsSync(path)) this.#made.add(path);
          makeFolder(dirname(path));
          writeFileSync(path, content);
        }
      }
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  async #editsOf(change: Json, roots: string[]): Promise<Edit[]> {
    const named = stringAt(change, 'path') ?? '';
    const path = confine(named, roots);
    const diff = stringAt(change, 'diff') ?? '';
    const type = stringAt(change, 'kind', 'type');
    const exact = (text: string) => {
      if (!this.#hidesValue(text, roots)) return text;
      throw new Error(`the recording hides a private value that the change writes to ${named}`);
    };

    if (type === 'delete') {
      if (existsSync(path) && !this.#fits(diff, textOf(path)))
        throw new Error(`${named} is not the file that was deleted`);
      return [[path]];
    }
    const moved = stringAt(change, 'kind', 'move_path');
    if (type !== 'add') {
      const patched = await this.#patch(textOf(path), diff.replace(/\n\nMoved to: .*$/, ''), exact);
      if (patched === false) throw new Error(`${named} does not hold the lines that the change expects`);
      const target = moved === undefined ? path : confine(exact(moved), roots);
      return target === path ? [[path, patched]] : [[path], this.#create(target, patched)];
    }
    return [this.#create(confine(exact(named), roots), exact(diff))];
  }

  /** Codex would overwrite a file of that name. Here it may be somebody's work. */
  #create(path: string, content: string): Edit {
    if (!existsSync(path) || this.#made.has(path) || textOf(path) === content) return [path, content];
    throw new Error(`${path} is there already, with other content`);
  }

  /** The file keeps its own context lines, so a value that is hidden in one stays as it is. */
  async #patch(text: string, diff: string, exact: (line: string) => string): Promise<string | false> {
    const { applyPatch, parsePatch } = await import('diff');
    const [patch] = parsePatch(diff);
    if (!patch) return text;
    // For each recorded line with a hidden value, the lines of the file that it fits.
    const fitted = new Map<string, Set<string>>();
    const compareLine = (_number: number, line: string | undefined, _sign: string, recorded: string) => {
      if (line === undefined || !this.#fits(recorded, line)) return false;
      if (line !== recorded) fitted.set(recorded, (fitted.get(recorded) ?? new Set<string>()).add(line));
      return true;
    };
    const options = { compareLine, autoConvertLineEndings: false };
    if (applyPatch(text, patch, options) === false) return false;

    // A diff also adds a line that has only moved, or has gained a line break.
    const added = (line: string) => (fitted.get(line)?.size === 1 ? [...fitted.get(line)!][0] : exact(line));
    for (const hunk of patch.hunks) {
      hunk.lines = hunk.lines.map((line) => (line.startsWith('+') ? `+${added(line.slice(1))}` : line));
    }
    return applyPatch(text, patch, options);
  }

  /** Whether a text is the recorded one, apart from the values that are hidden in that. */
  #fits(recorded: string, text: string): boolean {
    return recorded === text || this.#privacy.fill(recorded, text)?.text === recorded;
  }

  /** Whether a text has a placeholder that replay could not fill. A real folder may have the name of one. */
  #hidesValue(text: string, roots: string[]): boolean {
    return placeholdersIn(text).some(
      ({ value, start }) =>
        value !== TEMP &&
        !this.#verbatim.has(value) &&
        !roots.some((root) => root.includes(value) && text.startsWith(root, start)),
    );
  }
}

function textOf(path: string): string {
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8`);
  return bytes.toString();
}
