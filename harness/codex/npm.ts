import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import { TapeError } from '../errors.ts';
import { fileError, readText } from '../files.ts';
import { parseJson, stringAt } from '../wire/json.ts';
import { cachePath } from './cache-path.ts';
import { cachedBinary, findNativeBinary, removeCached } from './cache.ts';
import { createScratch } from './scratch.ts';

const PACKAGE = '@openai/codex';
/** With no network, npm would otherwise wait for over a minute between its tries. */
const ALWAYS = ['--loglevel=error', '--fetch-retry-mintimeout=500', '--fetch-retry-maxtimeout=2000'];
const INSTALL = ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--no-global'];
/** Without this, npm refuses even to read in a project whose `devEngines` names another package manager. */
const ANY_PROJECT = '--force';

/**
 * Installs a release beside the cache and renames it into place, so that the cache never holds half of one.
 * When two runs fetch at once, the first rename wins.
 */
export async function fetchBinary(version: string): Promise<string> {
  const scratch = createScratch(cachePath('releases'));
  try {
    const prefix = scratch.folder('install');
    await npmIn(prefix, `fetch Codex ${version}`, [
      ...INSTALL,
      '--include=optional',
      `${PACKAGE}@${version}`,
    ]);
    if (!findNativeBinary(join(prefix, 'node_modules', '@openai'))) {
      throw new TapeError('no-codex', `npm installed no Codex ${version} binary for this platform`, {
        hint: 'A download may have failed: try again, or name a binary with --codex PATH.',
      });
    }
    return moveIntoCache(prefix, version);
  } finally {
    scratch.remove();
  }
}

/** The release that npm would install. With `min-release-age` or `before`, that is not always the tagged one. */
export async function latestVersion(): Promise<string> {
  const scratch = createScratch();
  try {
    const lockOnly = ['--package-lock-only', '--package-lock', '--lockfile-version=3'];
    await npmIn(scratch.root, 'look up the latest Codex release', [
      ...INSTALL,
      ...lockOnly,
      `${PACKAGE}@latest`,
    ]);
    const lock = parseJson(readText(join(scratch.root, 'package-lock.json')));
    return stringAt(lock, 'packages', `node_modules/${PACKAGE}`, 'version')!;
  } finally {
    scratch.remove();
  }
}

/** The stable releases, oldest first. Platform builds and alphas are published as pre-releases. */
export async function publishedVersions(): Promise<string[]> {
  const listed = await npm('list the Codex releases', ['view', PACKAGE, 'versions', '--json', ANY_PROJECT]);
  // npm 12 wraps the list in another.
  const versions = (JSON.parse(listed) as string[] | string[][]).flat();
  return semver.sort(versions.filter((version) => !semver.prerelease(version)));
}

function moveIntoCache(prefix: string, version: string): string {
  const target = cachePath('releases', version);
  let failure: unknown;
  try {
    renameSync(prefix, target);
  } catch (error) {
    failure = error;
    if (!cachedBinary(version)) {
      removeCached(version); // Somebody has deleted a part of it.
      renameSync(prefix, target);
    }
  }
  const binary = cachedBinary(version);
  if (!binary) throw fileError(target, 'write', failure);
  return binary;
}

/** Runs npm for a folder of ours, with the settings of the user's project, such as its mirror. */
async function npmIn(prefix: string, purpose: string, args: string[]): Promise<void> {
  const settings = join((await npm(purpose, ['prefix', ANY_PROJECT])).trim(), '.npmrc');
  const copy = join(prefix, '.npmrc');
  if (existsSync(settings)) copyFileSync(settings, copy);
  await npm(purpose, [...args, '--prefix', prefix]);
  rmSync(copy, { force: true });
}

async function npm(purpose: string, args: string[]): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa('npm', [...args, ...ALWAYS], {
    reject: false,
    stdin: 'ignore',
  });
  if (!failed) return stdout;
  const reason = stderr.split('\n').slice(0, 4).join('\n') || shortMessage;
  throw new TapeError('no-codex', `cannot ${purpose}:\n${reason}`, {
    hint: /\bE(TARGET|NOVERSIONS)\b/.test(stderr)
      ? `Either there is no such release, or npm's min-release-age holds it back. List the releases with: npm view ${PACKAGE} time`
      : 'Check that npm reaches its registry, or name a cached version or a binary with --codex.',
  });
}
