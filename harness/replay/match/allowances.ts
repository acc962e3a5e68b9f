import { ALLOWANCES, NO_ALLOWANCES, type Allowances } from '../../protocol/client-traffic.ts';
import { roleOf } from '../../protocol/roles.ts';
import { type FrameEntry, type RecordedProcess } from '../../recording/format.ts';
import { valueAt } from '../../wire/json.ts';

/** What the client of a recorded process may do by chance. */
export function allowancesOf(process: RecordedProcess): Allowances {
  const handshake = process.entries.find(
    (entry): entry is FrameEntry => entry.kind === 'client' && roleOf(entry.frame.method) === 'handshake',
  );
  return { ...NO_ALLOWANCES, ...ALLOWANCES.get(valueAt(handshake?.frame.params, 'clientInfo', 'name')) };
}
