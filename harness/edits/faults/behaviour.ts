import { startsTurn } from '../../protocol/roles.ts';
import { otherThreadsTurn, retriedError, STRAY_RESPONSE } from '../../protocol/staged-frames.ts';
import { stdout, type Output } from '../output.ts';
import {
  ANSWER_START,
  SERVER_FRAMES,
  TURN_END,
  type Fault,
  type FaultHooks,
  type FaultSite,
} from './fault.ts';
import { TURN_FRAMES } from './unknown.ts';

/** What Codex does on some runs and not on others. A client should carry on. */
export const BEHAVIOUR_FAULTS = {
  'will-retry': {
    cause: 'The client fails the turn at any `error` notification, even one with `willRetry: true`.',
    place: { ...ANSWER_START, allowed: TURN_FRAMES },
    edit: ({ frame }) => ({ before: [{ frame: retriedError(frame) }] }),
  },
  'other-thread': {
    cause:
      "The client does not check `threadId`, so it takes a sub-agent's frames for those of its own turn.",
    place: {
      ...ANSWER_START,
      allowed: {
        fits: (tracked) => tracked.kind !== 'event' && TURN_FRAMES.fits(tracked),
        name: 'a frame of a turn of `codex app-server`',
      },
    },
    edit: () => ({ before: otherThreadsTurn().map((frame) => ({ frame })) }),
  },
  'stray-response': {
    cause: 'The client fails on a response whose id it does not know, as after a request that it gave up on.',
    place: { ...ANSWER_START, allowed: SERVER_FRAMES },
    edit: () => ({ before: [{ frame: STRAY_RESPONSE }] }),
  },
  'early-notification': {
    cause: "The client drops a turn's notifications until it has the turn's id from the response.",
    place: {
      allowed: { fits: ({ sender, kind }) => sender === 'server' && kind === 'response', name: 'a response' },
      isDefault: ({ role, frame }) => startsTurn(role) && 'result' in frame,
    },
    hooks: delayResponse,
  },
  'exit-after-last-frame': {
    cause: 'The client fails on the exit of the process before it has read the rest of its output.',
    place: { allowed: SERVER_FRAMES, isDefault: TURN_END.isDefault, pick: (frames) => frames.at(-1) },
    hooks: exitAfter,
  },
} satisfies Record<string, Fault>;

/** Keeps a response back until the notifications that follow it are out, or a frame with an id is due. */
function delayResponse(site: FaultSite): FaultHooks {
  let delayed: Output[] = [];
  /** False while a hold keeps the response back. */
  let isDue = false;
  return {
    actionFor(tracked) {
      if (site.isTarget(tracked)) {
        return {
          replace(line) {
            delayed = [stdout(line)];
            return [{ call: () => (isDue = true) }];
          },
        };
      }
      if (delayed.length === 0 || tracked.sender === 'client') return undefined;
      if ('id' in tracked.frame) return { before: delayed.splice(0) };
      site.strike();
      return undefined;
    },
    onIdle: () => (isDue ? delayed.splice(0) : []),
  };
}

function exitAfter(site: FaultSite): FaultHooks {
  let isSent = false;
  let hasEnded = false;
  const exit = (): Output[] => {
    site.strike();
    hasEnded = true;
    return [{ end: { exit: 0 } }];
  };
  return {
    actionFor(tracked) {
      if (!site.isTarget(tracked)) return undefined;
      isSent = true;
      return site.isPlaced ? { after: exit() } : undefined;
    },
    // With threads in another order than recorded, the file's last frame need not be the last to go out.
    onIdle: (isComplete) => (isSent && isComplete && !hasEnded ? exit() : []),
    hasEndedInOrder: () => hasEnded,
  };
}
