import type { RedactRule } from '../../config/config.ts';
import { isPlaceholderPath } from '../../protocol/placeholders.ts';
import { createScrubber, type PrivateKind, type Replace } from '../../redact/scrubber.ts';
import { Detector } from '../../redact/detector.ts';
import { learnMachine } from '../../redact/machine.ts';
import { fillTemplate, type BoundValueOf, type Filling } from '../../redact/template.ts';
import type { Frame } from '../../wire/frame.ts';

/** The kinds of value that a server may repeat to the client. The others describe the machine. */
const REPEATED = new Set<PrivateKind>(['secret', 'email', 'id', 'path']);

const MARK = /\uE000(\d+)\uE001/g;

/** Finds in live frames what redaction took out of the recorded ones. It costs nothing until it is used. */
export class Privacy {
  readonly #rules: RedactRule[];
  #scrubber: ReturnType<typeof createScrubber> | undefined;
  #detector: Detector | undefined;
  readonly #marked: [kind: PrivateKind, value: string][] = [];

  constructor(rules: RedactRule[]) {
    this.#rules = rules;
  }

  /**
   * Fits a live text to a recorded one that holds placeholders. It gives the live text with those put back, and the
   * values that are new and that the server may repeat. Other paths, ids and ports stay as the live text has them.
   */
  fill(
    recorded: string,
    live: string,
    boundValueOf?: BoundValueOf,
  ): { text: string; fillings: Filling[] } | undefined {
    const filled = fillTemplate(recorded, live, (text) => this.#detect().find(text), boundValueOf);
    return filled && { ...filled, fillings: filled.fillings.filter(({ kind }) => REPEATED.has(kind)) };
  }

  #detect(): Detector {
    if (this.#detector) return this.#detector;
    this.#detector = new Detector(this.#rules);
    learnMachine(this.#detector.known, { envs: [process.env] });
    this.#detector.adopt();
    return this.#detector;
  }

  /** Puts a mark in place of each private value or placeholder. Paths have rules of their own, and stay. */
  mark(frame: Frame): Frame {
    return this.#scrub(frame, (kind, value) =>
      kind === 'path' ? value : `\uE000${this.#marked.push([kind, value]) - 1}\uE001`,
    );
  }

  unmark(text: string, replace: Replace = (_kind, value) => value): string {
    return text.replace(MARK, (mark, index: string) => {
      const marked = this.#marked[Number(index)];
      return marked ? replace(...marked) : mark;
    });
  }

  /** A frame that is safe to print: each private value gives way to its kind. */
  hide(frame: Frame): Frame {
    return this.#scrub(frame, (kind, value) =>
      kind === 'path' && isPlaceholderPath(value) ? value : `<${kind}>`,
    );
  }

  hideText(text: string): string {
    return this.hide({ text }).text as string;
  }

  /** Makes a text with private values and the same text with their placeholders equal. */
  blur(text: string): string {
    return this.#scrub({ text }, (kind) => `<${kind}>`).text as string;
  }

  #scrub(frame: Frame, replace: Replace): Frame {
    this.#scrubber ??= createScrubber({ envs: [process.env], rules: this.#rules });
    return this.#scrubber(frame, replace);
  }
}
