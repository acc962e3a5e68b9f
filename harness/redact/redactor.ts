import type { RedactRule } from '../config/config.ts';
import { CODEX_HOME, HOME, TEMP, WORKSPACE } from '../protocol/placeholders.ts';
import { entriesOf, toRecording, type Entry, type Meta, type Recording } from '../recording/format.ts';
import { withContent } from '../recording/read.ts';
import { contentOf } from '../recording/write.ts';
import type { JsonObject } from '../wire/json.ts';
import { Detector } from './detector.ts';
import { learnMachine, type Machine } from './machine.ts';
import { Passes } from './passes.ts';
import type { ScriptText } from './script-text.ts';

export interface RedactorOptions extends Machine {
  rules?: RedactRule[];
  /** The model script. In what it supplies, only known values and unmistakable credentials are hidden. */
  script?: ScriptText;
  /** Reduce host-specific results to their shape, even if no frame shows a real home or account. */
  reduce?: boolean;
}

/** Hides what is private about this machine and its traffic. One value always gets the same placeholder. */
export class Redactor {
  readonly #detector: Detector;
  readonly #passes: Passes;
  /** The placeholders of the folders that the caller named. */
  readonly #given: string[];
  readonly #reduce: boolean;

  constructor({ rules, script, reduce = false, ...machine }: RedactorOptions = {}) {
    this.#detector = new Detector(rules, script);
    learnMachine(this.#detector.known, machine);
    this.#detector.adopt();
    this.#passes = new Passes(this.#detector);
    this.#reduce = reduce;
    this.#given = Object.values(machine.paths ?? {});
    for (const path of [HOME, ...this.#given]) this.#passes.placeholders.reserve(path);
  }

  recording(recording: Recording): Recording {
    const lines = linesOf(entriesOf(recording));
    const survey = this.#passes.survey(lines);
    survey.reduce ||= this.#reduce;
    const folders = this.#renameFolders(survey.placeholders, recording.processes[0]?.meta.folders);
    const entries = Array.from(this.#passes.hide(lines, survey), ({ source: { entry }, content, leaks }) =>
      leaks.length === 0 ? entry : withContent(entry, content),
    );
    const verbatim = this.#verbatim(entries, survey.placeholders);
    const { path, processes } = toRecording(recording.path, entries);
    const additions = (index: number): Meta => ({
      ...(Object.keys(folders).length > 0 && { folders }),
      ...(index === 0 && verbatim.length > 0 && { verbatim }),
    });
    return {
      path,
      processes: processes.map((process, index) => ({
        ...process,
        meta: { ...process.meta, ...additions(index) },
      })),
    };
  }

  /** For a frame or a value in a report. It also hides what earlier calls have shown to be private. */
  value<T extends JsonObject>(object: T): T {
    return this.#passes.value(object);
  }

  text(text: string): string {
    return this.value({ text }).text;
  }

  /**
   * Replay writes the live project in place of `/workspace`. If the traffic holds that very text, as a Dockerfile
   * does, the real folder needs another name. A recording that is made again for comparison brings its names along.
   */
  #renameFolders(inTraffic: Set<string>, earlier: Meta['folders']): Record<string, string> {
    const { placeholders } = this.#passes;
    const clashes = [WORKSPACE, HOME, CODEX_HOME].filter(
      (folder) =>
        this.#given.includes(folder) &&
        inTraffic.has(folder) &&
        !this.#detector.known.isItsOwnPlaceholder(folder),
    );
    const folders =
      earlier ?? Object.fromEntries(clashes.map((folder) => [folder, placeholders.ofFolder(folder, '')]));
    placeholders.rename(folders);
    return folders;
  }

  /**
   * The texts of the script that look private or like a placeholder. With this list, a later check can tell them from
   * leaks without the script. It is taken from the redacted lines, so it gives nothing away that they do not.
   */
  #verbatim(redacted: Entry[], inTraffic: Set<string>): string[] {
    const { script } = this.#detector;
    const checker = new Detector();
    if (script.found.length > 0) {
      checker.spare(this.text(script.text));
      new Passes(checker).survey(linesOf(redacted));
    }
    const lookalikes = [...inTraffic].filter(
      (placeholder) => placeholder !== TEMP && script.holds(placeholder),
    );
    return [...new Set([...checker.script.found, ...lookalikes])].sort();
  }
}

function linesOf(entries: Entry[]) {
  return entries.map((entry) => ({ entry, content: contentOf(entry) }));
}
