import { createRequire } from 'node:module';
import { createJiti, type Jiti } from 'jiti';
import { readCacheFile, writeCacheFile } from '../codex/cache-file.ts';
import { cachePath } from '../codex/cache-path.ts';
import { packagePath } from '../files.ts';
import { sha256 } from '../wire/sha256.ts';

/** An importer of TypeScript. jiti's own cache is off, because everyone may read the copies that it keeps. */
export function createLoader(): Jiti {
  const from = packagePath('package.json');
  const options = { alias: { 'codex-tape': packagePath('dist/index.js') }, fsCache: false };
  const compiler = createJiti(from, options);
  const { version } = createRequire(from)('jiti/package.json') as { version: string };
  return createJiti(from, {
    ...options,
    transform(input) {
      const file = cachePath('scenarios', digestOf(input.filename));
      const stamp = digestOf([version, input]);
      const cached = readCacheFile(file, stamp)?.toString();
      const code = cached ?? compiler.transform(input);
      if (cached === undefined) writeCacheFile(file, code, stamp);
      return { code };
    },
  });
}

function digestOf(value: unknown): string {
  return sha256(JSON.stringify([value]));
}
