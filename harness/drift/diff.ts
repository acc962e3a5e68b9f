import { basename, join, relative } from 'node:path';
import { compareRecordings } from '../compare/compare.ts';
import { mergeFindings } from '../compare/merge.ts';
import { drift, type Drift } from '../compare/rules.ts';
import type { Report } from '../findings.ts';
import { findRecordings, isFolder } from '../recording/find.ts';
import { readRecording } from '../recording/read.ts';
import { respellFor } from '../redact/other-system.ts';

/** Compares two recordings, or two folders by file name. A file is compared with the one of its name in a folder. */
export function diffPaths(before: string, after: string): Report {
  const title = `${before} against ${after}`;
  if (!isFolder(before) || !isFolder(after)) {
    const old = isFolder(before) ? join(before, basename(after)) : before;
    const fresh = isFolder(after) ? join(after, basename(before)) : after;
    return { title, checked: [old], findings: mergeFindings(diffFiles(old, fresh)), unchecked: [] };
  }

  const [oldNames, newNames] = [namesIn(before), namesIn(after)];
  const found = [...new Set([...oldNames, ...newNames])].flatMap((name) => {
    const [old, fresh] = [join(before, name), join(after, name)];
    if (!newNames.has(name))
      return drift('recording-removed', name, { message: `${after} has no ${name}`, recording: old });
    if (!oldNames.has(name))
      return drift('recording-added', name, { message: `${name} is new`, recording: fresh });
    return diffFiles(old, fresh);
  });
  return {
    title,
    checked: [...oldNames].map((name) => join(before, name)),
    findings: mergeFindings(found),
    unchecked: [],
  };
}

function namesIn(folder: string): Set<string> {
  return new Set(findRecordings(folder).map((path) => relative(folder, path)));
}

function diffFiles(before: string, after: string): Drift[] {
  return compareRecordings(respellFor(readRecording(before)), respellFor(readRecording(after)));
}
