/** Whether a text starts as an absolute path does on any system, since a recording may come from another one. */
export function isAbsolutePath(text: string): boolean {
  return /^(?:\/|[A-Za-z]:[\\/]|\\\\)/.test(text);
}

/** A character that does not end a path in running text, as a part of a pattern. */
export const PATH_CHARACTER = String.raw`[^\s"'\x60<>|,;:()[\]{}]`;

/** `C:\a` for `C:/a`, and for the `/C:/a` of a URL. A path with no drive stays as it is. */
export function withBackslashes(path: string): string {
  return /^\/?[A-Za-z]:/.test(path) ? path.replace(/^\//, '').replaceAll('/', '\\') : path;
}
