import { existsSync, statSync } from 'node:fs';
import { TapeError } from '../errors.ts';

/** Refuses an output that is one of the inputs, under any name or link. */
export function refuseToOverwrite(output: string, inputs: string[], flag: string): void {
  if (!existsSync(output)) return;
  const target = statSync(output, { bigint: true });
  const file = inputs.filter(existsSync).find((input) => {
    const { ino, dev } = statSync(input, { bigint: true });
    return ino === target.ino && dev === target.dev;
  });
  if (file === undefined) return;
  throw new TapeError('usage', `${flag} would overwrite this file`, {
    file,
    hint: `Give ${flag} another path.`,
  });
}
