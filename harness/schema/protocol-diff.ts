import type { Finding } from '../findings.ts';
import type { Recording } from '../recording/format.ts';

import { allChanges, changesAffecting, Comparer, type Comparison } from './comparison.ts';
import type { Api, ApiName, FrameType, Protocol } from './protocol.ts';
import { SCHEMA_RULES, type SchemaRule } from './rules.ts';
import { Tally, type RatedChange } from './tally.ts';
import { sightingsIn, type Sighting } from './traffic.ts';

/** What became of one type of frame: it came or went as a whole, or it has two schemas to compare. */
type Fate = { method: string } & ({ change: RatedChange } | { comparison: Comparison });
type Fates = Record<ApiName, Map<string, Fate>>;

/**
 * How the schema changed between two releases. With recordings, a change keeps its severity only if they
 * use what changed; the rest is additive. Without, everything counts as used.
 */
export function diffProtocols(before: Protocol, after: Protocol, recordings?: Recording[]): Finding[] {
  const comparers = { client: new Comparer('sent'), server: new Comparer('received') };
  const fates: Fates = {
    stable: compareApis(before.stable, after.stable, comparers),
    experimental: compareApis(before.experimental, after.experimental, comparers),
  };
  const [stable, experimental] = [findAll(fates.stable), findAll(fates.experimental)];
  const everything = findAll(fates.stable, fates.experimental);
  const sightings = recordings && [...sightingsIn(recordings)];
  const findings = sightings
    ? byUse(everything, findUsed(fates, sightings), findDecoded(fates, sightings))
    : everything;
  return [...findings].map(([key, finding]) => ({
    ...finding,
    message: finding.message + apiRemark(finding, stable.has(key), experimental.has(key)),
    sides: [before.version, after.version],
  }));
}

function compareApis(
  before: Api,
  after: Api,
  comparers: Record<FrameType['sender'], Comparer>,
): Map<string, Fate> {
  const fates = new Map<string, Fate>();
  for (const [key, type] of new Map([...before.frames, ...after.frames])) {
    const [old, current] = [before.frames.get(key), after.frames.get(key)];
    const { sender, kind, method } = type;
    if (old && current) {
      const schemas = [before.document.schema(old.source), after.document.schema(current.source)] as const;
      fates.set(key, { method, comparison: comparers[sender].compare(...schemas, method) });
    } else if (kind !== 'response') {
      fates.set(key, { method, change: methodChange(type, old !== undefined) });
    }
  }
  return fates;
}

function methodChange({ sender, kind, method }: FrameType, isRemoved: boolean): RatedChange {
  const added =
    sender === 'server' && kind === 'request' ? 'schema-server-request-added' : 'schema-method-added';
  const rule: SchemaRule = isRemoved ? 'schema-method-removed' : added;
  const message = `the ${sender} ${kind} ${method} ${isRemoved ? 'was removed' : 'is new'}`;
  return { rule, severity: SCHEMA_RULES[rule].severity, message };
}

function findAll(...apis: Map<string, Fate>[]): Map<string, Finding> {
  const tally = new Tally();
  for (const fate of apis.flatMap((fates) => [...fates.values()])) {
    const { method } = fate;
    if ('change' in fate) tally.add(fate.change, { method });
    else for (const { change, path } of allChanges(fate.comparison)) tally.add(change, { method }, path);
  }
  return tally.findings();
}

function findUsed(fates: Fates, sightings: Sighting[]): Map<string, Finding> {
  const tally = new Tally();
  for (const { message, key, api, place } of sightings) {
    const fate = fates[api].get(key);
    if (!fate) continue;
    if ('comparison' in fate) {
      for (const { change, path } of changesAffecting(fate.comparison, message.entry.frame)) {
        tally.add(change, place, path);
      }
    } else if (fate.change.rule === 'schema-method-removed') tally.add(fate.change, place);
  }
  return tally.findings();
}

/**
 * The new values and variants anywhere in the types of the frames that the client receives. A client that decodes
 * `ThreadItem` can meet a new kind of sub-agent activity, although no recording has a sub-agent.
 */
function findDecoded(fates: Fates, sightings: Sighting[]): Map<string, Finding> {
  const tally = new Tally();
  const seen = new Set<Fate>();
  for (const { message, key, api, place } of sightings) {
    const fate = fates[api].get(key);
    if (message.entry.kind !== 'server' || !fate || !('comparison' in fate) || seen.has(fate)) continue;
    seen.add(fate);
    for (const { change, path } of allChanges(fate.comparison)) {
      if (change.rule === 'schema-value-added' || change.rule === 'schema-variant-added')
        tally.add(change, place, path);
    }
  }
  return tally.findings();
}

function byUse(
  everything: Map<string, Finding>,
  used: Map<string, Finding>,
  decoded: Map<string, Finding>,
): Map<string, Finding> {
  const findings = new Map(used);
  for (const [key, finding] of everything) {
    if (used.has(key)) continue;
    const inFrame = decoded.get(key);
    const detail = inFrame
      ? 'The client decodes a frame that can hold this, but no recording has a value at that place.'
      : `It would be ${finding.severity}, but no recording uses it.`;
    const lowered: Finding = {
      ...(inFrame ?? finding),
      severity: 'additive',
      detail,
      ...(inFrame && { notable: true }),
    };
    findings.set(key, finding.severity === 'additive' ? finding : lowered);
  }
  return findings;
}

function apiRemark({ rule }: Finding, isStable: boolean, isExperimental: boolean): string {
  if (!isStable) return ' (experimental API)';
  return !isExperimental && rule.endsWith('-removed') ? ' (from the stable API only)' : '';
}
