import type { Frame } from '../wire/frame.ts';
import { stringAt } from '../wire/json.ts';

/** Notifications that race with everything around them. Their order counts only per thread and name. */
export const FLOATING = new Set([
  'account/updated',
  'account/login/completed',
  'configWarning',
  'deprecationNotice',
  'mcpServer/startupStatus/updated',
  'remoteControl/status/changed',
  'warning',
]);

/** Responses that keep their place among their thread's notifications. All others race with them. */
export const ORDERED_RESPONSES = new Set(['thread/start', 'turn/interrupt']);

/** Whether two frames of one turn come in either order. A declined item ends while its thread stops waiting. */
export function isKnownRace(one: Frame, other: Frame): boolean {
  const resumes = (frame: Frame) =>
    frame.method === 'thread/status/changed' && stringAt(frame, 'params', 'status', 'type') === 'active';
  const isDeclined = (frame: Frame) => stringAt(frame, 'params', 'item', 'status') === 'declined';
  return (resumes(one) && isDeclined(other)) || (resumes(other) && isDeclined(one));
}

/** Whether the number of such notifications depends on timing or on the host, so that it cannot be compared. */
export function isNoise(frame: Frame): boolean {
  switch (frame.method) {
    case 'item/commandExecution/outputDelta':
      return true;
    case 'configWarning':
      return /bubblewrap|bwrap/i.test(stringAt(frame, 'params', 'summary') ?? '');
    default:
      return false;
  }
}
