/** Whether a text starts as an absolute path does on any system, since a recording may come from another one. */
export function isAbsolutePath(text: string): boolean {
  return /^(?:\/|[A-Za-z]:[\\/]|\\\\)/.test(text);
}
