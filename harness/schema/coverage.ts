import type { Place } from '../findings.ts';
import type { Recording } from '../recording/format.ts';
import type { Message } from '../conversation/model.ts';
import { ignoredKeys } from './ignored-keys.ts';
import { frameKey, type FrameType, type Protocol } from './protocol.ts';
import { anyIndex } from './tally.ts';
import { sightingsIn } from './traffic.ts';

/** One kind of method in one API. */
export interface MethodCoverage {
  total: number;
  covered: string[];
  missing: string[];
  /** Those of the missing client methods that were sent but never succeeded. */
  unsuccessful: string[];
}

export interface ApiCoverage {
  clientMethods: MethodCoverage;
  notifications: MethodCoverage;
  serverRequests: MethodCoverage;
}

/** The stable API at the top level, and what only the experimental one has beside it. */
export interface Coverage extends ApiCoverage {
  codex: string;
  recordings: string[];
  experimental: ApiCoverage;
  /** Methods that the release's schema does not list, each where it first occurs. */
  unknownMethods: Place[];
  /** Keys of client frames that the release drops, each where it first occurs. */
  ignoredKeys: Place[];
}

/** Which of a release's methods the recordings exercise. */
export function measureCoverage(recordings: Recording[], protocol: Protocol): Coverage {
  const seen = new Set<string>();
  const exercised = new Set<string>();
  const unknown = new Map<string, Place>();
  const ignored = new Map<string, Place>();
  for (const sighting of sightingsIn(recordings)) {
    const { message, key, place } = sighting;
    if (!seen.has(key) && message.kind !== 'response' && !protocol.experimental.frames.has(key))
      unknown.set(key, place);
    seen.add(key);
    if (counts(message)) exercised.add(key);
    for (const path of message.entry.kind === 'client' ? ignoredKeys(sighting, protocol).map(anyIndex) : []) {
      if (!ignored.has(key + path)) ignored.set(key + path, { ...place, path });
    }
  }

  const measure = (
    types: FrameType[],
    sender: FrameType['sender'],
    kind: FrameType['kind'],
  ): MethodCoverage => {
    const methods = types
      .filter((type) => type.sender === sender && type.kind === kind)
      .map(({ method }) => method)
      .sort();
    const isIn = (keys: Set<string>) => (method: string) => keys.has(frameKey({ sender, kind, method }));
    const covered = methods.filter(isIn(exercised));
    const missing = methods.filter((method) => !covered.includes(method));
    return { total: methods.length, covered, missing, unsuccessful: missing.filter(isIn(seen)) };
  };
  const measureApi = (types: FrameType[]): ApiCoverage => ({
    clientMethods: measure(types, 'client', 'request'),
    notifications: measure(types, 'server', 'notification'),
    serverRequests: measure(types, 'server', 'request'),
  });
  const { stable, experimental } = protocol;
  return {
    codex: protocol.version,
    recordings: recordings.map(({ path }) => path),
    ...measureApi([...stable.frames.values()]),
    experimental: measureApi(
      [...experimental.frames.values()].filter((type) => !stable.frames.has(frameKey(type))),
    ),
    unknownMethods: [...unknown.values()],
    ignoredKeys: [...ignored.values()],
  };
}

/** A client's request counts only if it got a result. */
function counts({ entry, kind, response }: Message): boolean {
  return entry.kind === 'server' || kind !== 'request' || response?.entry.frame.result !== undefined;
}
