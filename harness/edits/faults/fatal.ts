import { INVALID_REQUEST, OVERLOADED } from '../../protocol/client-traffic.ts';
import { startsTurn } from '../../protocol/roles.ts';
import { stderr, stdout, type Output } from '../output.ts';
import type { TrackedFrame } from '../frame-tracker.ts';
import { ANSWER_START, TURN_END, type Fault, type FaultHooks, type FaultSite } from './fault.ts';

/** How a Rust program dies of a panic. */
const PANIC: Output[] = [
  stderr("thread 'main' panicked: crash staged by codex-tape\n"),
  { end: { exit: 101 } },
];

const WAITS_AFTER_EXIT =
  'The client rejects its open requests when the server exits, but not its open turns.';

const isTurnRequest = ({ role }: TrackedFrame) => startsTurn(role);

/** Faults after which a client should end, and not hang. */
export const FATAL_FAULTS = {
  crash: {
    cause: WAITS_AFTER_EXIT,
    place: ANSWER_START,
    edit: () => ({ replace: () => PANIC }),
  },
  'crash-mid-line': {
    cause: `${WAITS_AFTER_EXIT} Or it waits for the rest of the line.`,
    stdioOnly: true,
    place: ANSWER_START,
    edit: () => ({ replace: (line) => [stdout(line.subarray(0, line.length >> 1)), ...PANIC] }),
  },
  stall: {
    cause: 'The client has no time limit on a turn.',
    place: { isDefault: TURN_END.isDefault },
    hooks: fallSilent,
  },
  overloaded: {
    cause: 'The client neither retries after error -32001, which has no `data`, nor passes it on.',
    place: {
      allowed: {
        fits: ({ sender, kind }) => sender === 'client' && kind === 'request',
        name: "a client's request",
      },
      isDefault: isTurnRequest,
      pick: (frames) => frames.find(isTurnRequest) ?? frames[1] ?? frames[0],
    },
    hooks: refuseOnce,
  },
  'no-start': {
    cause: 'The client waits for the response to initialize although the process has ended.',
    hooks: (site) => ({
      atStart() {
        site.strike();
        return [stderr('Error: no-start staged by codex-tape\n'), { end: { exit: 1 } }];
      },
    }),
  },
} satisfies Record<string, Fault>;

/** Sends nothing from the target on. A request, such as an interrupt, still gets an error. */
function fallSilent(site: FaultSite): FaultHooks {
  let isSilent = false;
  return {
    isHolding: () => isSilent,
    isSilent: () => isSilent,
    actionFor(tracked) {
      if (isSilent && tracked.sender === 'client')
        return {
          error: { code: INVALID_REQUEST, message: 'codex-tape: the server has stalled' },
          expectsRetry: true,
        };
      if (!site.isTarget(tracked)) return undefined;
      site.strike();
      isSilent = true;
      return { replace: () => [] };
    },
  };
}

function refuseOnce(site: FaultSite): FaultHooks {
  let refused: string | undefined;
  return {
    isHolding: () => refused !== undefined,
    actionFor(tracked) {
      if (tracked.sender === 'client' && tracked.method === refused) refused = undefined;
      if (!site.isTarget(tracked)) return undefined;
      site.strike();
      refused = tracked.method;
      return { error: OVERLOADED, expectsRetry: true };
    },
  };
}
