import { isAtLeast, worstFirst, type Finding, type Place, type Severity } from '../findings.ts';
import { formatPath, type Path } from '../wire/path.ts';
import { listOf, type SchemaChange } from './change.ts';
import { schemaFinding, type SchemaRule } from './rules.ts';

export type RatedChange = Pick<SchemaChange, 'rule' | 'severity' | 'message' | 'members'>;

interface Gathered {
  rule: SchemaRule;
  severity: Severity;
  members: Set<string>;
  places: Map<string, Place>;
}

/** Gathers the places that show each change, so that one change is one finding. */
export class Tally {
  readonly #entries = new Map<string, Gathered>();

  /** A change keeps its worst severity, and its first place of that severity in each method of each recording. */
  add({ rule, severity, message, members = [] }: RatedChange, place: Place, path: Path = []): void {
    let entry = this.#entries.get(message);
    if (!entry || !isAtLeast(entry.severity, severity)) {
      entry = { rule, severity, members: entry?.members ?? new Set(), places: new Map() };
      this.#entries.set(message, entry);
    }
    for (const member of members) entry.members.add(member);
    const key = `${place.recording}\0${place.method}`;
    if (severity !== entry.severity || entry.places.has(key)) return;
    entry.places.set(key, path.length > 0 ? { ...place, path: formatPattern(path) } : place);
  }

  /** Worst first, each under the message of its changes. */
  findings(): Map<string, Finding> {
    const entries = [...this.#entries].sort(([, a], [, b]) => worstFirst(a, b));
    return new Map(entries.map(([message, entry]) => [message, toFinding(message, entry)]));
  }
}

/** Writes a path with `[*]` for each index, so that the elements of one array share a message. */
export function anyIndex(path: Path): string {
  return formatPattern(path.map((key) => (typeof key === 'number' ? '*' : key)));
}

function formatPattern(path: Path): string {
  return formatPath(path).replaceAll('["*"]', '[*]');
}

function toFinding(opening: string, { rule, severity, members, places }: Gathered): Finding {
  const [first, ...also] = places.values();
  const message =
    members.size === 0 ? opening : `${opening}${members.size > 1 ? 's' : ''} ${listOf([...members])}`;
  // Such a message opens with the name of the type.
  const about = members.size > 0 && { about: opening.split(' ')[0] };
  return schemaFinding(rule, { severity, message, ...about, ...first, ...(also.length > 0 && { also }) });
}
