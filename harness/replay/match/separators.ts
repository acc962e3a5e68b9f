import type { RecordedProcess } from '../../recording/format.ts';

const RELATIVE_PATH = /(?<![\w.@:\\/-])[\w.@-]+(?:[\\/][\w.@-]+)+/g;

/** Whether it was recorded on Windows and is replayed elsewhere, or the other way round. */
export function hasOtherSeparator({ meta }: RecordedProcess): boolean {
  return meta.platform !== undefined && (meta.platform === 'win32') !== (process.platform === 'win32');
}

/** The live text with its relative paths as the recorded text spells them, such as `src\a.ts` for `src/a.ts`. */
export function withRecordedSeparators(
  recorded: string,
  live: string,
  bind: (recorded: string, live: string) => boolean,
): string {
  const paths = recorded.match(RELATIVE_PATH) ?? [];
  const plain = (path: string) => path.replaceAll('\\', '/');
  const [known, spellings] = [new Set(paths), new Map(paths.map((path) => [plain(path), path]))];
  return live.replace(RELATIVE_PATH, (path) => {
    const spelling = known.has(path) ? undefined : spellings.get(plain(path));
    return spelling !== undefined && bind(spelling, path) ? spelling : path;
  });
}
