import { holdsIds, threadIdOf, turnIdOf, UUID, UUID_LENGTH } from '../protocol/ids.ts';
import { isFrameEntry, type FrameEntry, type Recording } from '../recording/format.ts';
import { mapJson } from '../wire/json.ts';

/** Where a UUID came from. */
export interface Origin {
  /** The frame in which it first stands. */
  readonly entry: FrameEntry;
  /** Who said it first. The id of a thread or turn is the server's even if the client knew it beforehand. */
  madeBy: FrameEntry['kind'];
  /** Some protocol field holds it as an id. Any other UUID is only text in a prompt, a patch or an output. */
  isProtocolId: boolean;
}

/**
 * The origin of each UUID. Ids outlive a process, so one instance serves a whole recording. It reads every
 * string of a frame, which is why the tracker does not do this for all of its users.
 */
export class Origins {
  /** In order of appearance. */
  readonly byId = new Map<string, Origin>();

  add(entry: FrameEntry): void {
    const { kind, frame } = entry;
    mapJson(frame, {
      leaf: (value, path) => {
        if (typeof value !== 'string' || value.length < UUID_LENGTH) return value;
        if (this.byId.get(value)?.isProtocolId) return value;
        for (const id of value.match(UUID) ?? []) {
          const origin = this.byId.get(id) ?? { entry, madeBy: kind, isProtocolId: false };
          origin.isProtocolId ||= holdsIds(path, value);
          this.byId.set(id, origin);
        }
        return value;
      },
    });
    if (kind !== 'server') return;
    for (const id of [threadIdOf(frame), turnIdOf(frame)]) {
      const origin = id === undefined ? undefined : this.byId.get(id);
      if (origin) origin.madeBy = 'server';
    }
  }
}

export function originsOf({ processes }: Pick<Recording, 'processes'>): Map<string, Origin> {
  const origins = new Origins();
  for (const { entries } of processes) {
    for (const entry of entries) if (isFrameEntry(entry)) origins.add(entry);
  }
  return origins.byId;
}
