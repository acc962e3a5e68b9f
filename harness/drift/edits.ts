import type { Release } from '../codex/release.ts';
import { nameEdit, type Edit } from '../edits/edit.ts';
import { editsFileBeside, loadEdits } from '../edits/load.ts';
import { previewEdits } from '../edits/preview.ts';
import { editFinding } from '../edits/rules.ts';
import type { Finding, Report, Unchecked } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import { loadProtocol } from '../schema/load.ts';
import { formatPath } from '../wire/path.ts';
import { EditSchema } from './edit-schema.ts';

/** A list of edits, and the traffic that it lies over. */
export interface EditedTape {
  /** What findings name: the file of the edits, or the tape's file if a test gave them inline. */
  file: string;
  edits: Edit[];
  /** Without any, a `merge` is checked by itself, which says less. */
  recordings: Recording[];
}

/** The edits that `check` finds with no command: those beside each recording, or else those of `--edits`. */
export function findEdits(recordings: Recording[], sharedFile: string | undefined): EditedTape[] {
  const byFile = new Map<string, Recording[]>(sharedFile === undefined ? [] : [[sharedFile, []]]);
  for (const recording of recordings) {
    const file = editsFileBeside(recording.path) ?? sharedFile;
    if (file !== undefined) byFile.set(file, [...(byFile.get(file) ?? []), recording]);
  }
  return [...byFile].map(([file, recordings]) => ({ file, edits: loadEdits(file), recordings }));
}

/** Reports each edit that makes a frame which the release could not send, unless the edit says `invalid`. */
export async function checkEdits(
  tapes: EditedTape[],
  release: Release,
): Promise<Pick<Report, 'findings' | 'unchecked'>> {
  const findings: Finding[] = [];
  const unchecked: Unchecked[] = [];
  if (tapes.every(({ edits }) => edits.length === 0)) return { findings, unchecked };
  // The experimental API holds all of the stable one.
  const schema = new EditSchema((await loadProtocol(release)).experimental);

  for (const { file, edits, recordings } of tapes) {
    const previews = previewEdits(edits, recordings);
    for (const [index, edit] of edits.entries()) {
      if (edit.invalid) continue;
      const frames = previews.filter((preview) => preview.edit === edit);
      const place = { recording: file, method: edit.at };
      const name = nameEdit(edit, index);
      const violation = schema.checkMethod(edit) ?? firstOf(frames, (frame) => schema.check(frame));
      if (violation) {
        const path = formatPath(violation.path) || undefined;
        const message = `${name} does not fit Codex ${release.version}: ${path ?? 'the release'} ${violation.problem}`;
        const hint =
          'Correct the edit. If the test is about a frame that Codex would not send, add "invalid": true.';
        findings.push(editFinding('edit-invalid', { ...place, path, message, hint }));
      } else if (frames.some(({ kind }) => kind === 'event')) {
        unchecked.push({ ...place, reason: `${name}: \`codex exec\` has no schema`, substantial: false });
      } else if (edit.merge && !frames.some(({ combined }) => combined)) {
        const reason = `${name} matches no recorded frame, so its \`merge\` was checked by itself`;
        unchecked.push({ ...place, reason, substantial: false });
      }
    }
  }
  return { findings, unchecked };
}

function firstOf<T, Result>(items: T[], find: (item: T) => Result | undefined): Result | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}
