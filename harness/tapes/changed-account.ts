import stringify from 'fast-json-stable-stringify';
import { DEFAULT_ACCOUNT } from '../backend/account.ts';
import type { Finding } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import { replayFinding } from '../replay/rules.ts';
import type { TapeOptions } from './options.ts';

/** A finding if a test asks for another account than the one whose frames the recording holds. */
export async function changedAccount(
  { path, processes: [first] }: Recording,
  given: TapeOptions['account'],
): Promise<Finding[]> {
  if (!first || given === undefined) return [];
  const isFile = typeof given === 'string';
  const account = isFile ? (await (await import('../config/parse.ts')).readJson(given)).value : given;
  if (stringify(account) === stringify(first.meta.account ?? DEFAULT_ACCOUNT)) return [];
  const message = `the account${isFile ? ` in ${given}` : ''} is not the one that this was recorded with`;
  return [replayFinding('stale-account', { recording: path, line: first.line, message })];
}
