import { ALLOWANCES, NO_ALLOWANCES, type Allowances } from '../../protocol/client-traffic.ts';
import { roleOf } from '../../protocol/roles.ts';
import { isClientMade, type FrameEntry, type RecordedProcess } from '../../recording/format.ts';
import { valueAt } from '../../wire/json.ts';

/** What the client of a recorded process may do by chance. */
export function allowancesOf(process: RecordedProcess): Allowances {
  const handshake = process.entries.find(
    (entry): entry is FrameEntry => entry.kind === 'client' && roleOf(entry.frame.method) === 'handshake',
  );
  const own = { ...NO_ALLOWANCES, ...ALLOWANCES.get(valueAt(handshake?.frame.params, 'clientInfo', 'name')) };
  // A golden or another tool's file is played by a client that did not make it, and has reads of its own.
  return isClientMade(process) ? own : { ...own, readsInBackground: true, threadsInBackground: true };
}
