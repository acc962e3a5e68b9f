import { sha256 } from '../wire/sha256.ts';

/** Tells two contents apart, and is too short to be taken for a credential. */
export function digestOf(content: string | Buffer): string {
  return sha256(content).slice(0, 12);
}
