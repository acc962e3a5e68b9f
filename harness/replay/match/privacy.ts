import type { RedactRule } from '../../config/config.ts';
import { isPlaceholderPath } from '../../protocol/placeholders.ts';
import type { PrivateKind } from '../../protocol/private.ts';
import { Detector } from '../../redact/detector.ts';
import { learnMachine, learnVariables, type Variables } from '../../redact/machine.ts';
import { fillTemplate, type BoundValueOf, type Filling } from '../../redact/template.ts';
import type { Frame } from '../../wire/frame.ts';

/** The kinds of value that a server may repeat to the client. The others describe the machine. */
const REPEATED = new Set<PrivateKind>(['secret', 'email', 'id', 'path']);

/** Finds in live frames what redaction took out of the recorded ones. It costs nothing until it is used. */
export class Privacy {
  readonly #rules: RedactRule[];
  #detector: Detector | undefined;
  readonly #envs: Variables[] = [];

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

  /** From now on, the secret variables of this launch are hidden too. */
  addLaunch(env: Variables): void {
    this.#envs.push(env);
  }

  /** A frame that is safe to print: each private value gives way to its kind. */
  hide(frame: Frame): Frame {
    const detector = this.#detect();
    for (const env of this.#envs.splice(0)) learnVariables(detector.known, env);
    detector.rewrite(frame, (span) => detector.learn(span));
    detector.adopt();
    return detector.rewrite(frame, ({ kind }, text) =>
      kind === 'path' && isPlaceholderPath(text) ? text : `<${kind}>`,
    );
  }

  hideText(text: string): string {
    return this.hide({ text }).text as string;
  }
}
