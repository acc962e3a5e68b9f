import { withText } from '../../protocol/staged-frames.ts';
import { stderr, stdout, type Output } from '../output.ts';
import { FIRST_FRAME, TURN_END, type Fault, type FaultHooks, type FaultSite } from './fault.ts';

/** Long enough for a client on a busy machine to read what has come so far. */
const READ_MS = 100;
/** Splitting with a pause takes a millisecond a frame, which is too long for a whole stream of deltas. */
const SPLIT_FRAMES = 500;
const FLOOD_LINE = `${'WARN codex_tape: stderr-flood'.padEnd(1023, '.')}\n`;

/** Faults in the bytes of stdout and stderr. A client should carry on as if nothing had happened. */
export const STREAM_FAULTS = {
  'split-writes': {
    cause: 'The client takes each read for a whole line, or decodes each read to text by itself.',
    stdioOnly: true,
    place: TURN_END,
    hooks: splitWrites,
  },
  'joined-writes': {
    cause:
      'The client handles one line for each read, or starts to listen only after it has awaited a response.',
    stdioOnly: true,
    place: FIRST_FRAME,
    hooks: joinWrites,
  },
  'line-separator': {
    cause: "The client's line reader also cuts at U+2028 and U+2029, as readline does from Node 24 on.",
    place: TURN_END,
    edit: () => ({ change: (frame) => withText(frame, 'one\u2028two\u2029three') }),
  },
  'huge-line': {
    cause: "The client's reader has a limit on the length of a line, as asyncio's and bufio.Scanner do.",
    place: TURN_END,
    size: 16,
    edit: (_, { bytes }) => ({ change: (frame) => withText(frame, 'x'.repeat(bytes)) }),
  },
  'stderr-flood': {
    cause: "The client pipes the server's stderr and does not read it, so the server blocks.",
    place: TURN_END,
    edit: () => ({ before: [stderr(FLOOD_LINE.repeat(1024))] }),
  },
  banner: {
    cause: 'The client gives up on a line that is not JSON, such as the greeting of a wrapper script.',
    stdioOnly: true,
    place: FIRST_FRAME,
    edit: () => ({ before: [stdout('Starting codex in a sandbox...\n')] }),
  },
  'bad-bytes': {
    cause: "The client's reader stops at bytes that are not UTF-8.",
    stdioOnly: true,
    place: TURN_END,
    edit: () => ({ before: [stdout(Buffer.from('caf\xe9 \xff\xfe\n', 'latin1'))] }),
  },
} satisfies Record<string, Fault>;

function splitWrites(site: FaultSite): FaultHooks {
  let count = 0;
  return {
    actionFor(tracked) {
      const isTarget = site.isTarget(tracked);
      if (tracked.sender === 'client' || (!isTarget && (site.isPlaced || ++count > SPLIT_FRAMES)))
        return undefined;
      site.strike();
      return {
        change: (frame) => (isTarget ? withText(frame, 'é') : frame),
        replace: (line) => split(line, isTarget ? READ_MS : 1),
      };
    },
  };
}

/** Cuts a line inside its first wide character, or else in the middle. */
function split(line: Buffer, pauseMs: number): Output[] {
  const wide = line.findIndex((byte) => byte >= 0xc0);
  const cut = wide >= 0 ? wide + 1 : line.length >> 1;
  return [stdout(line.subarray(0, cut)), { pauseMs }, stdout(line.subarray(cut))];
}

function joinWrites(site: FaultSite): FaultHooks {
  let gathered: Output[][] = [];
  let isGathering = !site.isPlaced;
  let frames = 0;
  return {
    actionFor(tracked) {
      isGathering ||= site.isTarget(tracked);
      if (tracked.sender === 'server' && isGathering) frames++;
      return undefined;
    },
    filter(outputs) {
      if (!isGathering || frames === 0) return outputs;
      gathered.push(outputs);
      return [];
    },
    onIdle() {
      const outputs = gathered.flat();
      if (frames > 1) site.strike();
      [gathered, frames, isGathering] = [[], 0, !site.isPlaced];
      return outputs;
    },
  };
}
