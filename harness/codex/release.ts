import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import semver from 'semver';
import which from 'which';
import { TapeError } from '../errors.ts';
import { sha256 } from '../wire/sha256.ts';
import { cachedBinary, findNativeBinary } from './cache.ts';
import { realCodex } from './use.ts';

/** A Codex binary that is ready to run. */
export interface Release {
  version: string;
  binary: string;
  /** Names this very binary in the cache. Two builds of one version have different keys. */
  key: string;
}

export interface ResolveOptions {
  /** Told about a download, which takes some seconds. */
  onProgress?: (message: string) => void;
}

/** Finds or fetches a release: a version, `latest` or a path. By default `codex` on PATH, else `latest`. */
export async function resolveRelease(
  spec: string | undefined,
  options: ResolveOptions = {},
): Promise<Release> {
  realCodex.isUsed = true;
  const wanted = spec ?? codexOnPath() ?? 'latest';
  const version = wanted === 'latest' ? await (await npm()).latestVersion() : semver.valid(wanted);
  return version ? fromNpm(version, options) : fromPath(wanted);
}

// A cached release needs no execa, which takes longer to load than Node does to start.
const npm = () => import('./npm.ts');

async function fromNpm(version: string, { onProgress }: ResolveOptions): Promise<Release> {
  let binary = cachedBinary(version);
  if (!binary) {
    onProgress?.(`Fetching Codex ${version} through npm (once; about 400 MB unpacked)`);
    const start = performance.now();
    binary = await (await npm()).fetchBinary(version);
    onProgress?.(`Fetched Codex ${version} in ${((performance.now() - start) / 1000).toFixed(1)} s`);
  }
  return { version, binary, key: version };
}

async function fromPath(path: string): Promise<Release> {
  const hint = 'Give --codex a version such as 0.177.4, `latest`, or the path of a codex binary.';
  const file = existsSync(path) ? resolve(path) : which.sync(path, { nothrow: true });
  if (!file) throw new TapeError('no-codex', `${path} is neither a Codex version nor a file`, { hint });

  const binary = withoutNpmShim(file);
  const { runIsolated } = await import('./launch.ts');
  const { stdout, stderr } = await runIsolated(binary, ['--version']);
  const version = semver.valid(/^codex\S* (\S+)/m.exec(stdout)?.[1]);
  if (!version) {
    const said = (stdout || stderr).trim().split('\n')[0] || 'nothing';
    throw new TapeError('no-codex', `its --version does not name a Codex release; it said: ${said}`, {
      file: path,
      hint,
    });
  }
  const { size, mtimeMs } = statSync(binary);
  const digest = sha256(`${binary} ${size} ${mtimeMs}`).slice(0, 12);
  return { version, binary, key: `${version}-${digest}` };
}

/** The shim costs 45 ms and 41 MiB, and hides the signal that ended Codex. */
function withoutNpmShim(file: string): string {
  // On Windows, npm writes a batch file that names the shim.
  const named = /\.cmd$/i.test(file) && /"%dp0%\\([^"]*codex\.js)"/.exec(readFileSync(file, 'utf8'))?.[1];
  const real = named ? resolve(dirname(file), named) : realpathSync(file);
  const scope = resolve(real, '../../..');
  return (basename(real) === 'codex.js' && basename(scope) === '@openai' && findNativeBinary(scope)) || file;
}

/** Inside `codex-tape run`, the first `codex` on PATH is a stand-in. */
function codexOnPath(): string | undefined {
  const standIn = process.env.CODEX_TAPE_BIN;
  return which
    .sync('codex', { all: true, nothrow: true })
    ?.find((path) => !standIn || dirname(path) !== dirname(standIn));
}
