import { TURN_STARTERS } from '../../protocol/client-traffic.ts';
import { threadIdOf, turnIdOf } from '../../protocol/ids.ts';
import { idOf, kindOf } from '../../wire/frame.ts';
import { arrayAt, isObject, valueAt, type Json, type JsonObject } from '../../wire/json.ts';
import { bytesOutput, frameOutput, type FrameOutput, type Output } from '../play/output.ts';
import { replayFinding } from '../rules.ts';
import {
  first,
  isTarget,
  keyFrame,
  replacing,
  replacingAll,
  type Fault,
  type Overlay,
  type Strike,
} from './fault.ts';

const MIB = 1024 ** 2;
/** Long enough for a client on a busy machine to read what has come so far. */
const READ_MS = 100;
/** Splitting with a pause takes a millisecond a frame, which is too long for a whole stream of deltas. */
const SPLIT_LINES = 500;
const UNKNOWN_REQUEST_ID = 900_001;

/** Faults after which a client should carry on as if nothing had happened. */
export const SURVIVABLE_FAULTS = {
  'split-writes': {
    cause: 'The client takes each read for a whole line, or decodes each read to text by itself.',
    stdioOnly: true,
    pick: keyFrame,
    overlay: replacingAll((output, isMain) => {
      if (!isMain && (output.line ?? 0) > SPLIT_LINES) return [output];
      const bytes = Buffer.from(`${(isMain ? carrying(output, 'é') : output).text}\n`);
      const wide = bytes.findIndex((byte) => byte >= 0xc0);
      const cut = wide >= 0 ? wide + 1 : bytes.length >> 1;
      const [head, tail] = [bytes.subarray(0, cut), bytes.subarray(cut)];
      return [
        bytesOutput('stdout', head),
        { kind: 'pause', ms: isMain ? READ_MS : 1 },
        bytesOutput('stdout', tail),
      ];
    }),
  },
  'joined-writes': {
    cause:
      'The client handles one line for each read, or starts to listen only after it has awaited a response.',
    stdioOnly: true,
    pick: first,
    overlay: joinWrites,
  },
  'line-separator': {
    cause: "The client's line reader also cuts at U+2028 and U+2029, as readline does from Node 24 on.",
    pick: keyFrame,
    overlay: replacing((target) => [carrying(target, 'one\u2028two\u2029three')]),
  },
  'huge-line': {
    cause: "The client's reader has a limit on the length of a line, as asyncio's and bufio.Scanner do.",
    pick: keyFrame,
    overlay: replacing((target) => [carrying(target, 'x'.repeat(16 * MIB))]),
  },
  'stderr-flood': {
    cause: "The client pipes the server's stderr and does not read it, so the server blocks.",
    pick: keyFrame,
    overlay: replacing((target) => [
      bytesOutput('stderr', Buffer.alloc(MIB, `${'WARN codex_tape: stderr-flood'.padEnd(1023, '.')}\n`)),
      target,
    ]),
  },
  banner: {
    cause: 'The client gives up on a line that is not JSON, such as the greeting of a wrapper script.',
    stdioOnly: true,
    pick: first,
    overlay: replacing((target) => [bytesOutput('stdout', 'Starting codex in a sandbox...\n'), target]),
  },
  'bad-bytes': {
    cause: "The client's reader stops at bytes that are not UTF-8.",
    stdioOnly: true,
    pick: keyFrame,
    overlay: replacing((target) => [
      bytesOutput('stdout', Buffer.from('caf\xe9 \xff\xfe\n', 'latin1')),
      target,
    ]),
  },
  'unknown-field': {
    cause: "The client's decoder refuses fields that it does not know. Most Codex releases add some.",
    pick: first,
    overlay: replacingAll((output) => [withField(output, true)]),
  },
  'unknown-notification': {
    cause: 'The client treats a notification that it does not know as an error.',
    pick: keyFrame,
    overlay: replacing((target) => [
      frameOutput({ method: 'codexTape/unknown', params: scopeOf(target) }),
      target,
    ]),
  },
  'unknown-variant': {
    cause: "The client's decoder refuses an item type that it does not know.",
    at: {
      fits: ({ entry, kind }) =>
        entry.kind === 'server' && kind !== 'response' && turnIdOf(entry.frame) !== undefined,
      name: 'a frame of a turn',
    },
    pick: keyFrame,
    overlay: replacing((target) => {
      const params = { item: { type: 'codexTapeUnknown', id: 'codex-tape-item' }, ...scopeOf(target) };
      const started = frameOutput({ method: 'item/started', params: { ...params, startedAtMs: 0 } });
      return [
        started,
        frameOutput({ method: 'item/completed', params: { ...params, completedAtMs: 0 } }),
        target,
      ];
    }),
  },
  'unknown-request': {
    cause:
      'The client does not answer a request that it does not know with an error, and the server waits for one.',
    pick: keyFrame,
    overlay: askUnknown,
  },
  'early-notification': {
    cause: "The client drops a turn's notifications until it has the turn's id from the response.",
    at: { fits: ({ entry, kind }) => entry.kind === 'server' && kind === 'response', name: 'a response' },
    pick: (messages) =>
      messages.find(({ method, entry }) => TURN_STARTERS.has(method) && 'result' in entry.frame),
    overlay: delayResponse,
  },
  'exit-after-last-frame': {
    cause: 'The client fails on the exit of the process before it has read the rest of its output.',
    pick: (messages) => messages.at(-1),
    overlay: exitAfter,
  },
} satisfies Record<string, Omit<Fault, 'expect'>>;

/** Adds text to a frame where no test asserts on it: as reasoning among a finished turn's items, else as a field. */
function carrying(output: FrameOutput, text: string): FrameOutput {
  const { frame } = output;
  const turn = valueAt(frame.params, 'turn');
  if (frame.method !== 'turn/completed' || !isObject(turn)) return withField(output, text);
  const reasoning = { type: 'reasoning', id: 'codex-tape-item', summary: [text], content: [] };
  const params = {
    ...(frame.params as JsonObject),
    turn: { ...turn, items: [reasoning, ...arrayAt(turn, 'items')] },
  };
  return { ...output, ...frameOutput({ ...frame, params }) };
}

/** Adds a field to a frame's content, and to the thread, turn or item in it. */
function withField(output: FrameOutput, value: Json): FrameOutput {
  const extend = (object: JsonObject) => ({ ...object, codexTapeUnknown: value });
  const inside = (object: JsonObject, keys: string[], change: (inner: JsonObject) => JsonObject) => {
    const key = keys.find((name) => isObject(object[name]));
    return key === undefined ? undefined : { ...object, [key]: change(object[key] as JsonObject) };
  };
  const frame = inside(output.frame, ['params', 'result', 'error'], (content) =>
    extend(inside(content, ['item', 'turn', 'thread'], extend) ?? content),
  );
  return { ...output, ...frameOutput(frame ?? extend(output.frame)) };
}

function scopeOf({ frame }: FrameOutput): JsonObject {
  return { threadId: threadIdOf(frame), turnId: turnIdOf(frame) };
}

function joinWrites(strike: Strike): Overlay {
  return {
    send(outputs) {
      const frames = outputs.filter((output) => output.kind === 'frame');
      if (frames.length < 2 || (strike.picked && !frames.some((output) => isTarget(output, strike))))
        return outputs;
      strike.fire();
      const joined = bytesOutput('stdout', frames.map(({ text }) => `${text}\n`).join(''));
      return [joined, ...outputs.filter(({ kind }) => kind === 'bytes' || kind === 'exit')];
    },
  };
}

function askUnknown(strike: Strike): Overlay {
  const method = 'codexTape/unknownRequest';
  let held: Output[] | undefined;
  let asked = false;
  return {
    isHolding: () => held !== undefined,
    send(outputs) {
      if (held) {
        held = held.concat(outputs);
        return [];
      }
      const target = outputs.find((output) => isTarget(output, strike));
      if (!target || asked) return outputs;
      strike.fire();
      asked = true;
      held = outputs.slice(outputs.indexOf(target));
      const request = frameOutput({ method, id: UNKNOWN_REQUEST_ID, params: scopeOf(target) });
      return [...outputs.slice(0, -held.length), request];
    },
    receive(frame, fail) {
      if (!held || kindOf(frame) !== 'response' || idOf(frame) !== UNKNOWN_REQUEST_ID) return undefined;
      if (frame.error === undefined) {
        const message = `the client answered ${method}, which it cannot know, with a result instead of an error`;
        fail(replayFinding('differs', { recording: strike.recording, line: strike.line, method, message }));
      }
      const released = held;
      held = undefined;
      return released;
    },
  };
}

/** Holds a response back until the notifications that follow it are out, or a question to the client is due. */
function delayResponse(strike: Strike): Overlay {
  return {
    send(outputs) {
      const at = outputs.findIndex((output) => isTarget(output, strike));
      if (at < 0) return outputs;
      const rest = outputs.slice(at + 1).filter(({ kind }) => kind !== 'pause');
      const stop = rest.findIndex(
        (output) => output.kind === 'exit' || (output.kind === 'frame' && 'id' in output.frame),
      );
      const early = rest.splice(0, stop < 0 ? rest.length : stop);
      if (!early.some(({ kind }) => kind === 'frame')) return outputs;
      strike.fire();
      return [...outputs.slice(0, at), ...early, outputs[at]!, ...rest];
    },
  };
}

function exitAfter(strike: Strike): Overlay {
  let isSent = false;
  return {
    send(outputs, isComplete) {
      const at = outputs.findIndex((output) => isTarget(output, strike));
      isSent ||= at >= 0;
      // With threads in another order than recorded, the file's last frame need not be the last to go out.
      if (!isSent || !(isComplete || strike.picked)) return outputs;
      strike.fire();
      return [...(strike.picked ? outputs.slice(0, at + 1) : outputs), { kind: 'exit', code: 0 }];
    },
  };
}
