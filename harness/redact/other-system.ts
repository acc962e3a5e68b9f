import { CODEX_HOME, HOME, WORKSPACE } from '../protocol/placeholders.ts';
import type { Meta, RecordedProcess, Recording } from '../recording/format.ts';
import { PATH_CHARACTER } from '../wire/file-path.ts';
import { mapJson, type Json } from '../wire/json.ts';

const NAME = String.raw`(?:(?!\\)${PATH_CHARACTER})+`;
const FOLDERS = [WORKSPACE, CODEX_HOME, HOME].map((folder) => folder.slice(1)).join('|');
/** The groups are a URL's start, the separator, the placeholder and the rest. Nested JSON doubles a backslash. */
const pathPattern = (start: string) =>
  new RegExp(
    String.raw`${start}((?:${FOLDERS.replace('/', String.raw`\2`)})(?:-\d+)?)(?![\w-])((?:\2${NAME})*)`,
    'g',
  );
const WINDOWS_PATH = pathPattern(String.raw`(?:(file://)/|\b)[A-Za-z]:(\\+|/)`);
const POSIX_PATH = pathPattern(String.raw`(?:(file://)|(?<![\w.~/<:-]))(/)`);
/** A value under such a key is one path from end to end, spaces and all. */
const PATH_KEY = /(?:cwd|path|root|home|dir)s?$/i;

/**
 * A recording from Windows with its placeholder paths as Linux and macOS spell them, or the other way round:
 * `C:\workspace\a` and `/workspace/a`. A client could not use the paths of the other system.
 */
export function respellFor(recording: Recording, platform: string = process.platform): Recording {
  const toWindows = platform === 'win32';
  const isForeign = ({ meta: { cwd } }: RecordedProcess) =>
    cwd !== undefined && cwd.startsWith('/') === toWindows;
  if (!recording.processes.some(isForeign)) return recording;
  const processes = recording.processes.map((process) =>
    isForeign(process) ? respell(process, toWindows) : process,
  );
  return { ...recording, processes };
}

function respell({ meta, line, entries }: RecordedProcess, toWindows: boolean): RecordedProcess {
  const inText = (text: string) =>
    text.replace(
      toWindows ? POSIX_PATH : WINDOWS_PATH,
      (path, url: string | undefined, separator: string, folder: string, rest: string) => {
        const posix = `/${folder}${rest}`.replaceAll(separator, '/');
        if (standsForItself(meta, path, `/${folder.replace(separator, '/')}`)) return path;
        if (!toWindows) return (url ?? '') + posix;
        return url ? `${url}/C:${posix}` : `C:${posix.replaceAll('/', '\\')}`;
      },
    );
  const inPath = (path: string) => {
    const text = inText(path);
    if (toWindows) return text !== path && text.startsWith('C:') ? text.replaceAll('/', '\\') : text;
    return /^[A-Za-z]:|^\\|\n/.test(text) ? text : text.replaceAll('\\', '/');
  };
  const inJson = <T extends Json>(root: T) =>
    mapJson(root, {
      key: inText,
      leaf(value, path) {
        if (typeof value !== 'string') return value;
        const key = String(path.findLast((part) => typeof part === 'string'));
        return PATH_KEY.test(key) && key !== 'keyPath' ? inPath(value) : inText(value);
      },
    });

  return {
    line,
    meta: { ...inJson(meta), ...(meta.folders && { folders: meta.folders }) },
    entries: entries.map((entry) => {
      if (entry.kind === 'note') return { ...entry, note: inJson(entry.note) };
      const frame = inJson(entry.frame);
      return frame === entry.frame ? entry : { ...entry, frame };
    }),
  };
}

/** The traffic may hold a placeholder's text by chance, and then the recording says so. */
function standsForItself({ folders = {}, verbatim = [] }: Meta, path: string, folder: string): boolean {
  return folder in folders || verbatim.some((text) => text.includes(path));
}
