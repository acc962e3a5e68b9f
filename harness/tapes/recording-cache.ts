import { statSync } from 'node:fs';
import type { Recording } from '../recording/format.ts';
import { readRecording } from '../recording/read.ts';
import { respellFor } from '../redact/other-system.ts';

/** Many tests often lay their own edits over one recording. A suite's large files are not all kept for that. */
const KEPT_BYTES = 16 * 1024 ** 2;

const kept = new Map<string, Recording>();
let keptBytes = 0;

/** Reads a recording for this system, unless this process has it already and the file has not changed since. */
export function readRecordingOnce(file: string): Recording {
  const { ino, size, ctimeNs } = statSync(file, { bigint: true });
  const key = `${ino} ${size} ${ctimeNs} ${file}`;
  const known = kept.get(key);
  if (known) return known;
  if ((keptBytes += Number(size)) > KEPT_BYTES) {
    kept.clear();
    keptBytes = Number(size);
  }
  return kept.set(key, respellFor(readRecording(file))).get(key)!;
}
