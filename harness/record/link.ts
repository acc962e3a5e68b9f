import { symlinkSync } from 'node:fs';
import { codeOf, TapeError } from '../errors.ts';
import { fileError } from '../files.ts';

/** Makes a symbolic link, which Windows allows an ordinary user only in Developer Mode. */
export function makeLink(target: string, link: string): void {
  try {
    symlinkSync(target, link);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') throw fileError(link, 'write', error);
    throw new TapeError('unavailable', 'this needs a symbolic link, and the system does not allow one', {
      hint: 'On Windows, turn on Developer Mode.',
    });
  }
}
