import { writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize } from 'node:path';
import { TapeError } from '../../errors.ts';
import { makeFolder } from '../../files.ts';

/** Relative paths and what each file holds. */
export type Files = Record<string, string | Uint8Array>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    if (isAbsolute(name) || normalize(name).startsWith('..')) {
      throw new TapeError('scenario', `the file ${name} lies outside its folder`, {
        hint: 'Use a relative path.',
      });
    }
    makeFolder(dirname(join(folder, name)));
    writeFileSync(join(folder, name), content);
  }
}
