import stableStringify from 'fast-json-stable-stringify';
import { UUID } from '../protocol/ids.ts';
import { PLACEHOLDER } from '../protocol/placeholders.ts';
import { TEXT_MASKS } from '../protocol/volatile.ts';
import { mapStrings, type Json } from '../wire/json.ts';

/** What Codex, a real model or the redactor makes up afresh in each run. */
const MADE_UP = new RegExp(
  `${UUID.source}|\\b(?:msg|rs|fco?|ws|call)_[a-z0-9]{16,}|${PLACEHOLDER.source}`,
  'gi',
);

/** A text without what varies between runs. Its ids are listed apart, since they must vary consistently. */
export function normalise(text: string): { text: string; ids: string[] } {
  const masked = TEXT_MASKS.reduce((result, [pattern, mask]) => result.replace(pattern, mask), text);
  const ids: string[] = [];
  return { text: masked.replace(MADE_UP, (id) => (ids.push(id), '<id>')), ids };
}

/** Equal for two values that differ only in what varies between runs. */
export function fingerprint(value: Json | undefined): string {
  return stableStringify(mapStrings(value ?? null, (text) => normalise(text).text));
}
