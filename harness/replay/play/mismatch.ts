import type { Message } from '../../conversation/model.ts';
import type { Change, Finding } from '../../findings.ts';
import { bodyOf, isReadOnly } from '../../protocol/client-traffic.ts';
import type { Difference } from '../../wire/difference.ts';
import { methodOf, type Frame } from '../../wire/frame.ts';
import { valueAt } from '../../wire/json.ts';
import { formatPath } from '../../wire/path.ts';
import type { Privacy } from '../match/privacy.ts';
import { replayFinding } from '../rules.ts';

/** A recorded frame, or a command line in the form of one. */
type Recorded = Pick<Message, 'entry' | 'kind' | 'method'>;

/** A way in which the client left the recording. It holds live values, so it is never printed as it is. */
export type Mismatch =
  | { rule: 'differs'; recorded: Recorded; live: Frame; differences: Difference[] }
  | { rule: 'too-early'; recorded: Recorded; awaited: Recorded; live: Frame; differences: Difference[] }
  | { rule: 'misplaced'; recorded: Recorded; folders: [recorded: string, live: string] }
  | { rule: 'unexpected'; live: Frame; line: number }
  | { rule: 'bad-line'; text: string; line: number }
  | { rule: 'never-sent'; awaited: Recorded }
  | { rule: 'stalled'; awaited: Recorded; seconds: number }
  | { rule: 'unanswered'; recorded: Recorded; seconds: number };

const SIDES: [string, string] = ['recorded', 'sent'];

/** Puts a mismatch into words, with private values hidden. */
export function findingOf(mismatch: Mismatch, recording: string, privacy: Privacy): Finding {
  const at = ({ entry, method }: Recorded) => ({ recording, line: entry.line, method, sides: SIDES });

  switch (mismatch.rule) {
    case 'differs': {
      const { recorded } = mismatch;
      const message = `the client's ${nameOf(recorded)} differs`;
      return replayFinding('differs', { ...at(recorded), message, ...compare(recorded, mismatch) });
    }
    case 'too-early': {
      const { recorded, awaited } = mismatch;
      const message = `the client's ${nameOf(recorded)} came too early: its ${nameOf(awaited)} on line ${awaited.entry.line} comes first`;
      const evidence = mismatch.differences.length > 0 ? compare(awaited, mismatch) : missing(awaited);
      return replayFinding('too-early', { ...at(recorded), message, ...evidence });
    }
    case 'misplaced': {
      const { recorded, folders } = mismatch;
      const message = `the client started Codex in another folder, and its ${recorded.method} works in that one`;
      const changes = [{ path: 'cwd', before: folders[0], after: privacy.hideText(folders[1]) }];
      return replayFinding('differs', { ...at(recorded), message, path: 'cwd', changes });
    }
    case 'unexpected': {
      const { live, line } = mismatch;
      const method = methodOf(live) && privacy.hideText(methodOf(live)!);
      const [path, after] = contentOf(privacy.hide(live));
      const message = `the client sent ${method ?? 'a frame'}, which the recording does not hold at this point`;
      return replayFinding('unexpected', {
        recording,
        line,
        method,
        message,
        sides: SIDES,
        changes: [{ path, after }],
      });
    }
    case 'bad-line': {
      const message = 'the client wrote a line that is not a JSON object in UTF-8';
      return replayFinding('unexpected', {
        recording,
        line: mismatch.line,
        message,
        detail: privacy.hideText(mismatch.text),
      });
    }
    case 'never-sent': {
      const { awaited } = mismatch;
      const message = `the client never sent its ${nameOf(awaited)}`;
      const hint = `If it sends that only by chance, list "${awaited.method}" under [match] background in codex-tape.toml.`;
      return replayFinding('never-sent', {
        ...at(awaited),
        message,
        ...missing(awaited),
        ...(isReadOnly(awaited.method) && { hint }),
      });
    }
    case 'stalled': {
      const { awaited, seconds } = mismatch;
      const message = `stalled: waited ${seconds} s for the client's ${nameOf(awaited)}`;
      return replayFinding('stalled', { ...at(awaited), message, ...missing(awaited) });
    }
    case 'unanswered': {
      const { recorded, seconds } = mismatch;
      const message = `stalled: the client waited ${seconds} s for a response to ${recorded.method}, and the recording ends without one`;
      return replayFinding('stalled', { ...at(recorded), message });
    }
  }

  function compare({ entry }: Recorded, { live, differences }: { live: Frame; differences: Difference[] }) {
    const [before, after] = [privacy.hide(entry.frame), privacy.hide(live)];
    const changes = differences.map(({ path }): Change => ({
      path: privacy.hideText(formatPath(path)),
      before: valueAt(before, ...path),
      after: valueAt(after, ...path),
    }));
    return { path: changes[0]?.path, changes, frames: { before, after } };
  }

  function missing({ entry }: Recorded) {
    const [path, before] = contentOf(privacy.hide(entry.frame));
    return { changes: [{ path, before }] };
  }
}

function nameOf({ kind, method }: Recorded): string {
  return kind === 'response' ? `answer to ${method}` : method || 'frame';
}

/** The part of a frame that tells a reader most. */
function contentOf(frame: Frame): [path: string, value: Change['before']] {
  const telling = [['params', 'input'], ['params'], ['result']].find(
    (path) => valueAt(frame, ...path) !== undefined,
  );
  return telling ? [formatPath(telling), valueAt(frame, ...telling)] : ['', bodyOf(frame)];
}
