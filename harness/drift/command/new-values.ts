import type { Release } from '../../codex/release.ts';
import { changesAffecting, Comparer } from '../../schema/comparison.ts';
import { loadProtocol } from '../../schema/load.ts';
import { anyIndex } from '../../schema/tally.ts';
import { sightingsIn, type Sighting } from '../../schema/traffic.ts';
import type { TapeRun } from '../../tapes/checked/run-folder.ts';
import { stepsTo, type Step } from '../../tapes/checked/substitution.ts';
import { mapJson, stringifyJson, valueAt, type Json } from '../../wire/json.ts';
import { trafficOf } from './differences.ts';

/** An enum that a release has added values to, and that the client's traffic holds. */
export interface GrownEnum {
  name: string;
  gained: Json[];
  former: Json[];
  sites: Site[];
}

/** A place in the server's frames that holds a value of that enum. */
export interface Site {
  method: string;
  path: string;
  steps: Step[];
  /** The ids of the tapes that have it. */
  tapes: string[];
  seen: Set<Json | undefined>;
}

/** Two definitions of one name that gained the same values count as one enum. */
export async function grownEnums(before: Release, after: Release, tapes: TapeRun[]): Promise<GrownEnum[]> {
  const enums = new Map<string, GrownEnum>();
  const sites = new Map<string, Site>();
  const placesIn = await placeFinder(before, after);

  for (const tape of tapes) {
    for (const sighting of sightingsIn([trafficOf(tape)])) {
      const { method, entry } = sighting.message;
      for (const { enumeration, path } of placesIn(sighting)) {
        const id = stringifyJson([enumeration.name, enumeration.gained]);
        const former = enumeration.former.filter((value) => value !== null);
        const grown = enums.get(id) ?? { ...enumeration, former, sites: [] };
        const steps = stepsTo(entry.frame, path);
        const siteId = JSON.stringify([id, method, steps]);
        const site = sites.get(siteId) ?? { method, path: anyIndex(path), steps, tapes: [], seen: new Set() };
        if (!sites.has(siteId)) grown.sites.push(site);
        if (site.tapes.at(-1) !== tape.id) site.tapes.push(tape.id);
        site.seen.add(valueAt(entry.frame, ...path));
        enums.set(id, grown);
        sites.set(siteId, site);
      }
    }
  }
  return [...enums.values()];
}

/** Gives the function that finds the places of such enums in one frame. */
async function placeFinder(before: Release, after: Release) {
  const [old, current] = await Promise.all([loadProtocol(before), loadProtocol(after)]);
  const comparer = new Comparer('received');
  return ({ message: { entry, method }, key, api }: Sighting) => {
    const [was, is] = [old[api].frames.get(key), current[api].frames.get(key)];
    if (entry.kind !== 'server' || !was || !is) return [];
    const schemas = [old[api].document.schema(was.source), current[api].document.schema(is.source)] as const;
    const comparison = comparer.compare(...schemas, method);
    // The scripted account leaves fields null that a real one fills, such as the plan in a turn's rate limits.
    const filled = mapJson(entry.frame, { leaf: (value) => value ?? '' });
    return [entry.frame, filled]
      .flatMap((frame) => [...changesAffecting(comparison, frame)])
      .flatMap(({ change: { enumeration }, path }) => (enumeration ? { enumeration, path } : []));
  };
}

/** An old value that changes the traffic as a new one would. A test that expects the usual value fails with both. */
export function oldValueAt({ seen, steps }: Site, { former }: GrownEnum): Json | undefined {
  const isInList = steps.at(-1)?.key === undefined;
  return former.find((value) => !seen.has(value)) ?? (isInList || former.length > 1 ? former[0] : undefined);
}
