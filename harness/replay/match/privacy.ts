import type { RedactRule } from '../../config/config.ts';
import { isPlaceholderPath } from '../../protocol/placeholders.ts';
import { createScrubber, type PrivateKind, type Replace } from '../../redact/scrubber.ts';
import type { Frame } from '../../wire/frame.ts';

const MARK = /\uE000(\d+)\uE001/g;

/** Finds in live frames what redaction took out of the recorded ones. It costs nothing until it is used. */
export class Privacy {
  readonly #rules: RedactRule[];
  #scrubber: ReturnType<typeof createScrubber> | undefined;
  readonly #marked: [kind: PrivateKind, value: string][] = [];

  constructor(rules: RedactRule[]) {
    this.#rules = rules;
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
    this.#scrubber ??= createScrubber({ env: process.env, rules: this.#rules });
    return this.#scrubber(frame, replace);
  }
}
