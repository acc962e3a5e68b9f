/** Tells two contents apart, and is too short to be taken for a credential. */
export function digestOf(content: string | Buffer): string {
  // Loading this module costs every start some milliseconds, and most runs have no use for it.
  return process
    .getBuiltinModule('node:crypto')
    .createHash('sha256')
    .update(content)
    .digest('hex')
    .slice(0, 12);
}
