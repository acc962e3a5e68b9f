import { stringAt } from '../wire/json.ts';
import type { Recording } from './format.ts';

/** The Codex version that a recording was made on. Other tools leave it only in `userAgent`. */
export function versionOf({ processes }: Recording): string | undefined {
  for (const { meta, entries } of processes) {
    if (typeof meta.codex === 'string') return meta.codex;
    for (const entry of entries) {
      const userAgent = entry.kind === 'server' ? stringAt(entry.frame, 'result', 'userAgent') : undefined;
      const version = userAgent?.match(/\/(\d+\.\d+\.\d+\S*) /)?.[1];
      if (version) return version;
    }
  }
  return undefined;
}
