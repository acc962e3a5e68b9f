import { OVERLOADED, TURN_STARTERS } from '../../protocol/client-traffic.ts';
import type { Message } from '../../recording/messages.ts';
import { idOf, kindOf } from '../../wire/frame.ts';
import { bytesOutput, errorFor, type Output } from '../play/output.ts';
import { first, isTarget, keyFrame, replacing, type Fault, type Overlay, type Strike } from './fault.ts';

/** How a Rust program dies of a panic. */
const PANIC: Output[] = [
  bytesOutput('stderr', "thread 'main' panicked: crash staged by codex-tape\n"),
  { kind: 'exit', code: 101 },
];

const WAITS_AFTER_EXIT =
  'The client rejects its open requests when the server exits, but not its open turns.';

/** Faults after which a client should end, and not hang. */
export const FATAL_FAULTS = {
  crash: {
    cause: WAITS_AFTER_EXIT,
    pick: midTurn,
    overlay: replacing(() => PANIC),
  },
  'crash-mid-line': {
    cause: `${WAITS_AFTER_EXIT} Or it waits for the rest of the line.`,
    stdioOnly: true,
    pick: midTurn,
    overlay: replacing(({ text }) => [bytesOutput('stdout', text.slice(0, text.length >> 1)), ...PANIC]),
  },
  stall: {
    cause: 'The client has no time limit on a turn.',
    pick: (messages) => messages.find(({ method }) => method === 'turn/completed'),
    overlay: fallSilent,
  },
  overloaded: {
    cause: 'The client neither retries after error -32001, which has no `data`, nor passes it on.',
    at: {
      fits: ({ entry, kind }) => entry.kind === 'client' && kind === 'request',
      name: "a client's request",
    },
    pick: (messages) =>
      messages.find(({ method }) => TURN_STARTERS.has(method)) ?? messages[1] ?? messages[0],
    overlay: refuseOnce,
  },
  'no-start': {
    cause: 'The client waits for the response to initialize although the process has ended.',
    pick: first,
    overlay: (strike) => ({
      send() {
        strike.fire();
        return [bytesOutput('stderr', 'Error: no-start staged by codex-tape\n'), { kind: 'exit', code: 1 }];
      },
    }),
  },
} satisfies Record<string, Omit<Fault, 'expect'>>;

/** Where the first turn's answer begins. */
function midTurn(messages: Message[]): Message | undefined {
  const isAnswer = ({ method }: Message) =>
    method === 'item/agentMessage/delta' || method === 'turn/completed';
  return messages.find(isAnswer) ?? keyFrame(messages);
}

/** Sends nothing from the target on. A request, such as an interrupt, still gets an error. */
function fallSilent(strike: Strike): Overlay {
  let isSilent = false;
  return {
    isHolding: () => isSilent,
    send(outputs) {
      const at = isSilent ? 0 : outputs.findIndex((output) => isTarget(output, strike));
      if (at < 0) return outputs;
      isSilent = true;
      strike.fire();
      return outputs.slice(0, at);
    },
    receive(frame) {
      if (!isSilent) return undefined;
      return kindOf(frame) === 'request' ? [errorFor(idOf(frame), 'codex-tape: the server has stalled')] : [];
    },
  };
}

function refuseOnce(strike: Strike): Overlay {
  let seen = 0;
  let isRefused = false;
  return {
    isHolding: () => isRefused,
    receive(frame) {
      if (frame.method !== strike.method) return undefined;
      isRefused = seen++ === strike.skip;
      if (!isRefused) return undefined;
      strike.fire();
      return [errorFor(idOf(frame), OVERLOADED.message, OVERLOADED.code)];
    },
  };
}
