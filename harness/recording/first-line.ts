import { existsSync, statSync } from 'node:fs';
import { TapeError } from '../errors.ts';
import { readBlocks } from '../files.ts';
import { parseFrame } from '../wire/frame.ts';
import { isObject } from '../wire/json.ts';
import type { Meta } from './format.ts';

/**
 * The `_meta` on a file's first line, or `undefined` if the file does not start as a recording does. It also
 * works on a recording that is damaged further on, as by a merge conflict. Ask before a file is replaced or deleted.
 */
export function firstMetaOf(file: string): Meta | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const [head = ''] = readBlocks(file);
  const [line = ''] = String(head)
    .trim()
    .replace(/^<{7}.*\s+/, '')
    .split('\n', 1);
  if (!/^\{\s*"_(?:meta|sent|note)"/.test(line)) return undefined;
  const meta = parseFrame(line)?._meta;
  return isObject(meta) ? meta : {};
}

/** Throws if a recording that is written to this path would replace something else. */
export function refuseUnlessRecording(file: string): void {
  if (!existsSync(file) || statSync(file).size === 0 || firstMetaOf(file)) return;
  throw new TapeError('bad-input', 'this file is not a recording, so it is not replaced', {
    file,
    hint: 'Name another file, or delete this one.',
  });
}
