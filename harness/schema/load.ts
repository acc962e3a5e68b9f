import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readCacheFile, writeCacheFile } from '../codex/cache-file.ts';
import { cachePath } from '../codex/cache-path.ts';
import type { Release } from '../codex/release.ts';
import { TapeError } from '../errors.ts';
import { readText } from '../files.ts';
import { SCHEMA_BUNDLE } from '../protocol/schema-types.ts';
import { parseFrame } from '../wire/frame.ts';
import { parseApi, type Api, type ApiName, type Protocol } from './protocol.ts';

const loaded = new Map<string, Promise<Protocol>>();

/** A release's schema, as its own binary generates it. That happens once; later calls read the cache. */
export function loadProtocol(release: Release): Promise<Protocol> {
  const protocol = loaded.get(release.key) ?? load(release);
  loaded.set(release.key, protocol);
  return protocol;
}

async function load(release: Release): Promise<Protocol> {
  const [stable, experimental] = await Promise.all([
    loadApi(release, 'stable'),
    loadApi(release, 'experimental'),
  ]);
  return { version: release.version, stable, experimental };
}

async function loadApi(release: Release, name: ApiName): Promise<Api> {
  const file = cachePath('schemas', `${release.key}-${name}`);
  const cached = apiOf(readCacheFile(file)?.toString());
  if (cached) return cached;
  const api = await generate(release, name);
  writeCacheFile(file, JSON.stringify(api.bundle));
  return api;
}

/** A bundle with no methods would make every comparison pass, so it counts as none. */
function apiOf(bundle = ''): Api | undefined {
  const api = parseApi(parseFrame(bundle) ?? {});
  return api.frames.size > 0 ? api : undefined;
}

async function generate({ binary, version }: Release, name: ApiName): Promise<Api> {
  const [{ runIsolated }, { createScratch }] = await Promise.all([
    import('../codex/launch.ts'),
    import('../codex/scratch.ts'),
  ]);
  const scratch = createScratch();
  try {
    const flags = name === 'experimental' ? ['--experimental'] : [];
    const { exitCode, stderr } = await runIsolated(binary, [
      'app-server',
      'generate-json-schema',
      ...flags,
      '--out',
      scratch.root,
    ]);
    const file = join(scratch.root, SCHEMA_BUNDLE);
    const api = exitCode === 0 && existsSync(file) ? apiOf(readText(file)) : undefined;
    if (api) return api;
    const cause =
      exitCode === 0 ? `it wrote no methods to ${SCHEMA_BUNDLE}` : stderr.trim() || 'it failed in silence';
    throw new TapeError('unavailable', `Codex ${version} did not generate its ${name} schema: ${cause}`, {
      hint: `Try it yourself: ${binary} app-server generate-json-schema ${[...flags, '--out DIR'].join(' ')}`,
    });
  } finally {
    scratch.remove();
  }
}
