import { messagesOf } from '../../conversation/conversation.ts';
import type { Unchecked } from '../../findings.ts';
import { isNoise } from '../../protocol/order.ts';
import type { Recording } from '../../recording/format.ts';
import { groupBy } from '../../wire/group.ts';
import type { Action } from './actions.ts';
import type { Drive } from './drive.ts';
import { departureOf, missingItems } from './outline.ts';
import { actionsIn, type Plan } from './plan.ts';
import { scheduleOf } from './schedule.ts';

// What a run has not reproduced of its recording. All of it is listed as not checked.

/** The actions that went another way on the control than in the recording. */
export function departures(
  plan: Plan,
  control: Drive,
  path: string,
  version: string,
): Map<Action, Unchecked> {
  const departed = new Map<Action, Unchecked>();
  for (const { does: action } of scheduleOf(plan)) {
    if (typeof action === 'string') continue;
    const { method, entry, role } = action.message;
    const isStuck = action === control.stuck;
    // Without its handshake a process does nothing, so there is no use in leaving that out and trying again.
    if (isStuck && role === 'handshake') break;
    const why = isStuck ? control.failure : departureOf(action, control.outlines.get(action));
    const reason = `not reproduced on Codex ${version}: ${why}`;
    const substantial = action.turn !== undefined || role === 'handshake';
    if (why) departed.set(action, { recording: path, line: entry.line, method, reason, substantial });
    // Nothing more was tried after a failure.
    if (isStuck) break;
  }
  return departed;
}

/** What a control that did reproduce the outline still lacks. `isWhole` says that no action was left out. */
export function gapsIn(
  control: Drive,
  plan: Plan,
  recording: Recording,
  version: string,
  isWhole: boolean,
): Unchecked[] {
  const partial = actionsIn(plan).flatMap((action) => {
    const missing = missingItems(action, control.outlines.get(action));
    const reason = `the turn ran only in part on Codex ${version}, with no item of type ${missing.join(' or ')}`;
    return missing.length === 0 ? [] : [about(action, recording.path, reason)];
  });
  return [
    ...partial,
    ...unservedTurns(control, recording.path, version),
    ...(isWhole ? unheard(recording, control.recording) : []),
  ];
}

export function unservedTurns({ unserved }: Drive, path: string, version: string): Unchecked[] {
  return unserved.map((prompt) => ({
    recording: path,
    reason: `on Codex ${version} the turn ${JSON.stringify(prompt.slice(0, 80))} never asked the scripted model`,
    substantial: true,
  }));
}

export function unreachedTurns({ outlines }: Drive, plan: Plan, path: string): Unchecked[] {
  return actionsIn(plan)
    .filter((action) => action.turn && !outlines.has(action))
    .map((action) => about(action, path, 'this turn depends on a request that is now refused'));
}

function about({ message: { entry, method } }: Action, recording: string, reason: string): Unchecked {
  return { recording, line: entry.line, method, reason, substantial: true };
}

/** The server's notifications and requests that came from a part of the set-up which the recording does not show. */
function unheard(recording: Recording, control: Recording): Unchecked[] {
  const fromServer = ({ processes }: Recording) =>
    processes
      .flatMap(messagesOf)
      .filter(({ entry, kind, method }) => entry.kind === 'server' && kind !== 'response' && method !== '');
  const heard = new Set(fromServer(control).map(({ method }) => method));
  const reason = 'the set-up behind this frame cannot be derived from the recording';
  return mergeRepeats(
    fromServer(recording)
      .filter(
        ({ method, entry, role }) =>
          !heard.has(method) && (role === 'command-output' || !isNoise(entry.frame)),
      )
      .map(({ method, entry }) => ({
        recording: recording.path,
        line: entry.line,
        method,
        reason,
        substantial: false,
      })),
  );
}

/** Says each reason once, at its first place. */
export function mergeRepeats(skipped: Unchecked[]): Unchecked[] {
  return [...groupBy(skipped, ({ method, reason }) => `${method} ${reason}`).values()].map((same) => {
    const first = same[0] as Unchecked;
    return same.length === 1 ? first : { ...first, reason: `${first.reason} (${same.length} times)` };
  });
}
