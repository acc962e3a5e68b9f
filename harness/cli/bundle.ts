import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { makeFolder } from '../files.ts';

/**
 * Runs a bundle from `dist/bundles`, with the bytecode that V8 compiled the last time it did this job.
 * Compiling is most of what a start costs beyond bare Node, and Node 20 has no such cache of its own.
 */
export function loadBundle<Exports>(name: string, job: string, cacheFolder: string): Exports {
  const filename = join(__dirname, 'bundles', `${name}.cjs`);
  const cache = join(cacheFolder, 'bytecode', `${name}-${job}-${process.version}`);
  // V8 checks only the length of the source, so a rebuilt bundle has to be told apart here.
  const { ino, ctimeMs } = statSync(filename);
  const stamp = `${ino} ${ctimeMs}`;

  const cachedData = readCache(cache, stamp);
  const source = `(function (module, require, __filename) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', () => writeCache(cache, stamp, script.createCachedData()));
  }

  const module = { exports: {} as Exports };
  (script.runInThisContext() as (...args: unknown[]) => void)(module, require, filename);
  return module.exports;
}

function readCache(file: string, stamp: string): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const bytecode = bytes.subarray(bytes.indexOf('\n') + 1);
    return bytes.subarray(0, -bytecode.length).equals(headerFor(bytecode, stamp)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

/** V8 does not check the bytecode itself, and crashes or hangs on a damaged one. */
function headerFor(bytecode: Buffer, stamp: string): Buffer {
  return Buffer.from(`${stamp} ${crc32(bytecode)}\n`);
}

function writeCache(file: string, stamp: string, bytecode: Buffer): void {
  try {
    makeFolder(dirname(file));
    writeFileSync(`${file}.${process.pid}`, Buffer.concat([headerFor(bytecode, stamp), bytecode]));
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // Without the cache the next start is slower, and that is all.
  }
}
