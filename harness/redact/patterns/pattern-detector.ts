import { sha256 } from '../../wire/sha256.ts';
import { isMasked } from '../../protocol/placeholders.ts';
import { MADE_UP_VALUES } from '../../protocol/private.ts';
import { findCommandPasswords } from './commands.ts';
import { findFolders } from './folders.ts';
import { findPlaceholders } from '../placeholders.ts';
import type { Span } from '../span.ts';
import { findLogins } from './logins.ts';
import { findNamedValues } from './named.ts';
import { findPeople } from './people.ts';
import { findTokens } from './tokens.ts';

const FINDERS = [
  findPlaceholders,
  findFolders,
  findTokens,
  findNamedValues,
  findLogins,
  findCommandPasswords,
  findPeople,
];

/** From this length on, a digest costs far less than searching the text again in the second pass. */
const LONG = 16_384;

/** Finds what looks private, or like a placeholder, with no knowledge of the rest of the recording. */
export class PatternDetector {
  readonly #byDigest = new Map<string, Span[]>();

  find(text: string): Span[] {
    if (text.length < LONG) return search(text);
    const digest = sha256(text);
    let spans = this.#byDigest.get(digest);
    // A value that is sliced from the text would keep all of it in memory. A clone does not.
    if (!spans) this.#byDigest.set(digest, (spans = structuredClone(search(text))));
    return [...spans];
  }
}

function search(text: string): Span[] {
  const found: Span[] = [];
  for (const finder of FINDERS) finder(text, found);
  // A placeholder looks like a secret after `token=`, and like an email before `@host`.
  return found.filter(
    ({ basis, value }) => basis === 'placeholder' || !(isMasked(value) || MADE_UP_VALUES.has(value)),
  );
}
