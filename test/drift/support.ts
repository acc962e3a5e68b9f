import { join } from 'node:path';
import pLimit from 'p-limit';
import { resolveRelease } from '../../harness/codex/release.ts';
import { packagePath } from '../../harness/files.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { writeRecording } from '../../harness/recording/write.ts';
import { folder, NEW } from '../support/cli.ts';
import { executable, play } from '../support/codex.ts';

/** Records a scenario, and reads it back from a file, as `check` does. */
export async function record(t, options, body, stage) {
  const { recording, failure } = await play(options, body, stage);
  if (failure) throw new Error(failure);
  const file = join(folder(t), 'client.jsonl');
  await writeRecording(file, recording);
  return readRecording(file);
}

export function contextOf(release, control = release) {
  const baselineOf = async () => control;
  return { release, baselineOf, ownReleaseOf: baselineOf, config: { redact: [] }, inTurn: pLimit(2) };
}

/** The newest release with one of the changes in changed-codex.js. */
export async function changedRelease(t, change) {
  const { binary } = await resolveRelease(NEW);
  const words = [process.execPath, packagePath('test/drift/changed-codex.js'), binary, change];
  const script = `exec ${words.map((word) => `'${word}'`).join(' ')} "$@"`;
  return { version: NEW, binary: executable(folder(t), 'codex', script), key: `${NEW}-${change}` };
}
