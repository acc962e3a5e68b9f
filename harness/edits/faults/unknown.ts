import { turnIdOf } from '../../protocol/ids.ts';
import {
  unknownItem,
  unknownNotification,
  unknownRequest,
  withUnknownField,
  withUnknownValues,
} from '../../protocol/staged-frames.ts';
import { methodOf } from '../../wire/frame.ts';
import {
  FIRST_FRAME,
  SERVER_FRAMES,
  TURN_END,
  type Fault,
  type FaultHooks,
  type FaultSite,
  type FaultPlace,
} from './fault.ts';

export const TURN_FRAMES: NonNullable<FaultPlace['allowed']> = {
  fits: ({ sender, kind, frame }) =>
    sender === 'server' && (kind === 'event' || (kind !== 'response' && turnIdOf(frame) !== undefined)),
  name: 'a frame of a turn',
};

/** What a later release may send. A client should carry on. */
export const UNKNOWN_FAULTS = {
  'unknown-field': {
    cause: "The client's decoder refuses fields that it does not know. Most Codex releases add some.",
    place: FIRST_FRAME,
    isEverywhere: true,
    edit: () => ({ change: (frame) => withUnknownField(frame, true) }),
  },
  'unknown-notification': {
    cause: 'The client treats a notification that it does not know as an error.',
    place: TURN_END,
    edit: ({ frame }) => ({ before: [{ frame: unknownNotification(frame) }] }),
  },
  'unknown-variant': {
    cause: "The client's decoder refuses an item type that it does not know.",
    place: { ...TURN_END, allowed: TURN_FRAMES },
    edit: (tracked) => ({ before: unknownItem(tracked.frame).map((frame) => ({ frame })) }),
  },
  'unknown-enum': {
    cause: "The client's decoder refuses a plan type, or another value of an enum, that it does not know.",
    place: {
      ...FIRST_FRAME,
      allowed: {
        fits: ({ sender, frame }) => sender === 'server' && withUnknownValues(frame) !== frame,
        name: 'a frame with an enum that grows',
      },
    },
    isEverywhere: true,
    edit: ({ frame }) => (withUnknownValues(frame) === frame ? undefined : { change: withUnknownValues }),
  },
  'unknown-request': {
    cause:
      'The client does not answer a request that it does not know with an error, and the server waits for one.',
    place: { ...TURN_END, allowed: SERVER_FRAMES },
    hooks: askUnknown,
  },
} satisfies Record<string, Fault>;

function askUnknown(site: FaultSite): FaultHooks {
  let open: ReturnType<typeof unknownRequest> | undefined;
  return {
    actionFor(tracked) {
      if (!site.isTarget(tracked)) return undefined;
      site.strike();
      open = unknownRequest(tracked.frame);
      return { before: [{ frame: open }], isHeld: () => open !== undefined };
    },
    onAnswer({ id, error }) {
      if (!open || id !== open.id) return;
      const method = methodOf(open);
      const message = `the client answered ${method}, which it cannot know, with a result instead of an error`;
      if (error === undefined) site.fail({ method, message });
      open = undefined;
    },
  };
}
