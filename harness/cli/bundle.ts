import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { readCacheFile, writeCacheFile } from '../codex/cache-file.ts';

/**
 * Runs a bundle from `dist/bundles`, with the bytecode that V8 compiled the last time it did this job.
 * Compiling is most of what a start costs beyond bare Node, and Node 20 has no such cache of its own.
 * The bytecode is saved at the exit, if the run was typical of the job.
 */
export function loadBundle<Exports>(
  name: string,
  job: string,
  cacheFolder: string,
  isTypical: () => boolean,
): Exports {
  const filename = join(__dirname, 'bundles', `${name}.cjs`);
  // Two installs on one machine would otherwise keep replacing each other's bytecode.
  const cache = join(cacheFolder, 'bytecode', `${name}-${job}-${process.version}-${crc32(filename)}`);
  // V8 checks only the length of the source, so a rebuilt bundle has to be told apart here.
  const { ino, ctimeMs } = statSync(filename);
  const stamp = `${ino} ${ctimeMs}`;

  const cachedData = readCacheFile(cache, stamp);
  const source = `(function (module, require, __filename) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    process.once('exit', () => isTypical() && writeCacheFile(cache, script.createCachedData(), stamp));
  }

  const module = { exports: {} as Exports };
  (script.runInThisContext() as (...args: unknown[]) => void)(module, require, filename);
  return module.exports;
}
