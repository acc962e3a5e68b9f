import type { Turn } from '../../conversation/model.ts';
import { errorOf, type Frame } from '../../wire/frame.ts';
import type { Action } from './actions.ts';

/** The part of an exchange that a re-drive must reproduce before its details are worth comparing. */
export interface Outline {
  error: string | undefined;
  /** The methods of the server's requests. */
  asked: string[];
  /** The live turn, once it has ended. */
  turn: Turn | undefined;
}

export function outlineOf(response: Frame, asked: string[], turn?: Turn): Outline {
  return { error: errorOf(response), asked, turn };
}

/** Why the control did not reproduce an action, or `undefined` if it did. */
export function departureOf(
  { message, turn, questions }: Action,
  got: Outline | undefined,
): string | undefined {
  if (!message.response) return undefined;
  if (!got) return 'it depends on something that could not be repeated';
  const wasRefused = errorOf(message.response.entry.frame) !== undefined;
  if (got.error !== undefined && !wasRefused) return `it is refused here: ${got.error.slice(0, 120)}`;
  if (got.error === undefined && wasRefused) return 'it was refused when recorded, and succeeds here';
  const status = turn?.recorded.status;
  if (status === undefined) return undefined;
  const [wanted, asked] = [questions.map(({ method }) => method), got.asked].map(
    (methods) => methods.toSorted().join(', ') || 'nothing',
  );
  if (wanted !== asked) return `Codex asked ${wanted} when recorded, and asks ${asked} here`;
  return got.turn?.status === status
    ? undefined
    : `the turn was ${status} when recorded, and is ${got.turn?.status} here`;
}

/** The types of the items that a turn's script should have brought about, and did not. */
export function missingItems({ turn }: Action, got: Outline | undefined): string[] {
  const left = new Map<string | undefined, number>();
  for (const { type } of got?.turn?.items.values() ?? []) left.set(type, (left.get(type) ?? 0) + 1);
  const isMissing = (type: string) => left.set(type, (left.get(type) ?? 0) - 1).get(type)! < 0;
  return got?.turn ? [...new Set(turn?.items.filter(isMissing))] : [];
}
