import type { RedactRule } from '../config/config.ts';
import type { PrivateKind } from '../protocol/private.ts';
import type { Frame } from '../wire/frame.ts';
import { Detector } from './detector.ts';
import { learnMachine, type Machine } from './machine.ts';

export type { PrivateKind };

export interface ScrubOptions extends Machine {
  rules?: RedactRule[];
}

/** Gets a value as the frame spells it; of a path, only the private folder that it starts with. */
export type Replace = (kind: PrivateKind, value: string) => string;

/**
 * Makes a function that calls `replace` for each private value in a frame, and for each placeholder too,
 * so that a live frame and its redacted recording come out alike. It remembers the secrets that it has seen.
 */
export function createScrubber({ rules, ...host }: ScrubOptions = {}): (
  frame: Frame,
  replace: Replace,
) => Frame {
  const detector = new Detector(rules);
  learnMachine(detector.known, host);
  detector.adopt();
  return (frame, replace) => {
    let spans = 0;
    detector.rewrite(frame, (span) => {
      spans++;
      detector.learn(span);
      return undefined;
    });
    detector.adopt();
    return spans === 0 ? frame : detector.rewrite(frame, ({ kind }, text) => replace(kind, text));
  };
}
