import { HOME } from '../protocol/placeholders.ts';
import { entriesOf, toRecording, type Recording } from '../recording/format.ts';
import { withContent } from '../recording/read.ts';
import { contentOf } from '../recording/write.ts';
import type { JsonObject } from '../wire/json.ts';
import { Detector } from './detector.ts';
import { learnMachine } from './machine.ts';
import { Passes } from './passes.ts';
import type { ScrubOptions } from './scrubber.ts';

export interface RedactorOptions extends ScrubOptions {
  /** Reduce host-specific results to their shape, even if no frame shows a real home or account. */
  reduce?: boolean;
}

/** Hides what is private about this machine and its traffic. One value always gets the same placeholder. */
export class Redactor {
  readonly #passes: Passes;
  readonly #reduce: boolean;

  constructor({ rules, reduce = false, ...host }: RedactorOptions = {}) {
    const detector = new Detector(rules);
    learnMachine(detector.known, host);
    this.#passes = new Passes(detector);
    this.#reduce = reduce;
    for (const path of [HOME, ...Object.values(host.paths ?? {})]) this.#passes.placeholders.reserve(path);
  }

  recording(recording: Recording): Recording {
    const lines = entriesOf(recording).map((entry) => ({ entry, content: contentOf(entry) }));
    const survey = this.#passes.survey(lines);
    survey.reduce ||= this.#reduce;
    const entries = Array.from(this.#passes.hide(lines, survey), ({ source: { entry }, content, leaks }) =>
      leaks.length === 0 ? entry : withContent(entry, content),
    );
    return toRecording(recording.path, entries);
  }

  /** For a frame or a value in a report. It also hides what earlier calls have shown to be private. */
  value<T extends JsonObject>(object: T): T {
    return this.#passes.value(object);
  }

  text(text: string): string {
    return this.value({ text }).text;
  }
}
