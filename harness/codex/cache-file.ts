import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32 } from 'node:zlib';
import { makeFolder } from '../files.ts';

/**
 * What `writeCacheFile` stored, or `undefined` if the file is missing or damaged. The `stamp` names what the
 * content was made from, so a file with another stamp counts as missing too.
 */
export function readCacheFile(file: string, stamp = ''): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf('\n') + 1;
    const content = bytes.subarray(start);
    return bytes.subarray(0, start).equals(headerFor(content, stamp)) ? content : undefined;
  } catch {
    return undefined;
  }
}

/** Stores something that can be made again. The file is private, since it may be made from a user's file. */
export function writeCacheFile(file: string, content: Buffer | string, stamp = ''): void {
  const bytes = Buffer.from(content);
  const temporary = `${file}.${Math.random().toString(36).slice(2)}`;
  try {
    makeFolder(dirname(file));
    try {
      writeFileSync(temporary, Buffer.concat([headerFor(bytes, stamp), bytes]), { mode: 0o600, flag: 'wx' });
      renameSync(temporary, file);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch {
    // With a cache that is read-only or full, the next run does the same work again.
  }
}

/** The checksum finds damage that would still parse. V8, for one, crashes or hangs on damaged bytecode. */
function headerFor(content: Buffer, stamp: string): Buffer {
  return Buffer.from(`${stamp} ${crc32(content)}\n`);
}
