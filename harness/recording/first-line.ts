import { statSync } from 'node:fs';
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
