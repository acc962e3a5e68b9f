/** In hex. Loading `node:crypto` costs every start some milliseconds, and most runs have no use for it. */
export function sha256(content: string | Buffer): string {
  return process.getBuiltinModule('node:crypto').hash('sha256', content);
}
