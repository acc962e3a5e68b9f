import { stripVTControlCharacters } from 'node:util';
import type { TestRun } from './run.ts';

const NAMES_FAILURE = /err(?:or|\b)|exception|fail|not ok|panic|assert|expected|timed? ?out|[✖✕×]/i;
/** A part of a stack trace, a line of source that throws, a line of Codex's own log, or a line with no words. */
const SAYS_LITTLE = /^\s*(?:at |File "|Traceback |node:|\S+Z +[A-Z]+ codex_)|\b(?:throw new|raise) \w|^\W*$/;
/** Python prints a line of source after each frame of a stack trace. */
const PYTHON_FRAME = /^ +File ".*\n {4}.*$/gm;
const SHOWN_LINES = 6;

/** The lines that a failed run printed and the passing runs did not. Times and counts make no difference. */
export function ownLines(failed: TestRun, passed: TestRun[]): string[] {
  const known = new Set(passed.flatMap(linesOf).map(withoutNumbers));
  return linesOf(failed).filter(
    (line) => !known.has(withoutNumbers(line)) && known.add(withoutNumbers(line)),
  );
}

/** The few of those lines that best say what went wrong. */
export function describeOutput(failed: TestRun, passed: TestRun[]): string[] {
  const lines = ownLines({ ...failed, output: failed.output.replace(PYTHON_FRAME, '') }, passed).filter(
    (line) => !SAYS_LITTLE.test(line),
  );
  const naming = lines.filter((line) => NAMES_FAILURE.test(line));
  const shown = naming.length > 0 ? naming.slice(0, SHOWN_LINES) : lines.slice(-SHOWN_LINES);
  return shown.length === 0 ? [] : ['The command printed:', ...shown.map((line) => `  ${line.trim()}`)];
}

function linesOf({ output }: TestRun): string[] {
  return stripVTControlCharacters(output).split(/[\r\n]+/);
}

function withoutNumbers(line: string): string {
  return line.replace(/\d+\.\d+|\d+ ?ms\b/g, '0');
}
