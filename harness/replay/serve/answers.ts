import type { Finding } from '../../findings.ts';
import { UUID } from '../../protocol/ids.ts';
import { TEXT_MASKS, volatilityOf } from '../../protocol/volatile.ts';
import { differences, type Difference } from '../../wire/difference.ts';
import { kindOf } from '../../wire/frame.ts';
import { stringifyJson, valueAt, type Json } from '../../wire/json.ts';
import { formatPath, type Path } from '../../wire/path.ts';
import type { FrameOutput, Output } from '../play/output.ts';
import type { Player } from '../play/player.ts';
import type { Replay } from '../replay.ts';
import { replayFinding } from '../rules.ts';

/** An answer that the client was given by one recorded process, where another would have given a different one. */
export interface Contradiction {
  own: FrameOutput;
  given: FrameOutput;
  differences: Difference[];
}

const WHOLE_UUID = new RegExp(`^${UUID.source}$`, 'i');

/** Each launch may have a Codex home of its own, and a recording numbers them. */
const MASKS: [RegExp, string][] = [...TEXT_MASKS, [UUID, '<id>'], [/\/codex-home-\d+/g, '/codex-home']];

/** Makes a player use the ids that the client was `given` in place of its `own`. Gives them by recorded id. */
export function adoptIds({ aliases }: Player, own: Output[], given: Output[]): Map<string, string> {
  const results = (outputs: Output[]) =>
    framesOf(outputs).flatMap(({ frame }) => [frame.result ?? []].flat());
  const liveIds = new Map<string, string>();
  for (const { before, after } of differences(results(own), results(given))) {
    if (typeof before !== 'string' || typeof after !== 'string') continue;
    if (WHOLE_UUID.test(before) && WHOLE_UUID.test(after)) liveIds.set(aliases.recordedId(before), after);
  }
  useIds({ aliases }, liveIds);
  return liveIds;
}

export function useIds({ aliases }: Pick<Player, 'aliases'>, liveIds: Map<string, string>): void {
  for (const [recorded, live] of liveIds) aliases.swap(recorded, aliases.recordedId(live));
}

/** The first response or item that differs in more than its ids and clocks. */
export function firstContradiction(ownOutputs: Output[], givenOutputs: Output[]): Contradiction | undefined {
  const [ownAnswers, givenAnswers] = [answersIn(ownOutputs), answersIn(givenOutputs)];
  for (const [key, own] of ownAnswers) {
    const given = givenAnswers.get(key);
    const found = given ? differences(own.frame, given.frame, { same }) : [];
    if (given && found.length > 0) return { own, given, differences: found };
  }
  return undefined;
}

export function describeContradiction(
  { own, given, differences }: Contradiction,
  { recording, privacy }: Replay,
): Finding {
  const [before, after] = [privacy.hide(own.frame), privacy.hide(given.frame)];
  return replayFinding('swapped', {
    recording: recording.path,
    line: own.line,
    message: `the client went on as this server's did, although it had been given the answer on line ${given.line}`,
    sides: ['recorded', 'given'],
    changes: differences.map(({ path }) => ({
      path: formatPath(path),
      before: valueAt(before, ...path),
      after: valueAt(after, ...path),
    })),
    hint: 'The client starts its servers in another order than it did, or it ignores this answer. Give each test a tape of its own.',
  });
}

/** Responses by their id, and items by their position. Other notifications race, so they say nothing. */
function answersIn(outputs: Output[]): Map<string, FrameOutput> {
  const frames = framesOf(outputs);
  const responses = frames.filter(({ frame }) => kindOf(frame) === 'response');
  const items = frames.filter(({ frame }) => valueAt(frame.params, 'item') !== undefined);
  return new Map([
    ...responses.map((output) => [`response ${stringifyJson(output.frame.id!)}`, output] as const),
    ...items.map((output, index) => [`item ${index}`, output] as const),
  ]);
}

function same(a: Json | undefined, b: Json | undefined, path: Path): boolean {
  // The scripted model numbers its items through all the launches of a recording.
  if (volatilityOf(path) || path.at(-1) === 'id') return true;
  return typeof a === 'string' && typeof b === 'string' && (a === b || masked(a) === masked(b));
}

function masked(text: string): string {
  return MASKS.reduce((result, [pattern, mask]) => result.replace(pattern, mask), text);
}

function framesOf(outputs: Output[]): FrameOutput[] {
  return outputs.filter((output) => output.kind === 'frame');
}
