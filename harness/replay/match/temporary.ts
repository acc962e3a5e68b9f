import { tmpdir } from 'node:os';
import { realPath } from '../../files.ts';

const TEMPORARY_FOLDER =
  /^(?:(?:\/private)?\/(?:tmp|var\/tmp|var\/folders\/[^/]+\/[^/]+\/T)|.*?\\(?:Temp|tmp))(?=[\\/]|$)/;

/** Whether a path is a folder or lies in it, by its text alone, since it may be a path of another system. */
export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && /^(?:[\\/]|$)/.test(path.slice(folder.replace(/[\\/]$/, '').length));
}

/** The temporary folder, of any system, in which a recorded path lies. */
export function temporaryFolderOf(path: string): string | undefined {
  return TEMPORARY_FOLDER.exec(path)?.[0];
}

/** The temporary folders in which a live path lies. There are two where `TMPDIR` is itself below `/tmp`. */
export function liveTemporaryFoldersOf(path: string): string[] {
  const folders = new Set([tmpdir(), realPath(tmpdir()), temporaryFolderOf(path)]);
  return [...folders].filter((folder): folder is string => folder !== undefined && isInside(path, folder));
}
