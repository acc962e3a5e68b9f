import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import semver from 'semver';
import { isFolder } from '../../recording/find.ts';
import { firstMetaOf } from '../../recording/first-line.ts';
import { readRecording } from '../../recording/read.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { versionOf } from '../../recording/version.ts';
import { scriptNamedBy } from '../../tapes/model-script.ts';

/** The recordings at these paths. A folder may have none, as that of a suite which always runs real Codex. */
export function recordingsAt(paths: string[]): string[] {
  const files = paths.flatMap((path) =>
    isFolder(path)
      ? readdirSync(path, { recursive: true, encoding: 'utf8' })
          .map((name) => join(path, name))
          .filter((file) => file.endsWith('.jsonl') && firstMetaOf(file))
      : locateRecording(path),
  );
  return [...new Set(files)].sort();
}

/** The release that a file was recorded on. Anything but a version would be taken for a path, and be run. */
export function recordedOn(file: string): string | undefined {
  const meta = firstMetaOf(file);
  const version = meta && (meta.codex ?? versionOf(readRecording(file)));
  return semver.valid(version) ?? undefined;
}

/** The newest release that any of the files was recorded on. The release in question counts only if there is no other. */
export function versionOfRecordings(files: string[], inQuestion: string): string | undefined {
  const versions = semver.rsort([...new Set(files)].flatMap((file) => recordedOn(file) ?? []));
  return versions.find((version) => version !== inQuestion) ?? versions[0];
}

/** The model script, if the recordings name just one. A test that has no recording yet would be given it too. */
export function scriptOfAll(files: string[]): string | undefined {
  const scripts = new Set(files.map((file) => scriptNamedBy(firstMetaOf(file) ?? {})));
  return scripts.size === 1 ? [...scripts][0] : undefined;
}
