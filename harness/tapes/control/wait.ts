import { TapeError } from '../../errors.ts';
import type { Finding } from '../../findings.ts';
import { formatFinding } from '../../report/text.ts';
import type { Frame } from '../../wire/frame.ts';
import type { ServedTape } from '../served-tape.ts';

export interface WaitParams {
  method?: string;
  nth?: number;
  hold?: string;
  timeoutMs?: number;
}

const DEFAULT_WAIT_MS = 10_000;

/**
 * Waits for a frame. It fails, and names what it waited for, when the time is up, when the tape is `closed`, or when
 * the client leaves the recording with a finding that `fails` the test.
 */
export async function waitFor(
  served: ServedTape,
  { method, hold, nth = 1, timeoutMs = DEFAULT_WAIT_MS }: WaitParams,
  closed: AbortSignal,
  fails: (finding: Finding) => boolean,
): Promise<Frame> {
  if ((method === undefined) === (hold === undefined)) {
    throw new TapeError('usage', 'waitFor takes either `method` or `hold`');
  }
  const what = hold ? `the hold "${hold}"` : `the client to send ${method}${nth > 1 ? ` ${nth} times` : ''}`;
  const done = new AbortController();
  const failure = new Promise<never>((_, reject) => {
    const fail = (why: string) => {
      const last = served.traffic.sent().findLast((frame) => typeof frame.method === 'string')?.method as
        string | undefined;
      const state =
        served.launches.length === 0
          ? 'the client has not started codex'
          : `the last that the client sent was ${last ?? 'nothing'}`;
      reject(new TapeError('timeout', `${why} for ${what}; ${state}`, { file: served.file }));
    };
    const timer = setTimeout(() => fail(`waited ${timeoutMs} ms`), timeoutMs);
    const onClosed = () => fail('the tape was closed while it waited');
    closed.addEventListener('abort', onClosed, { signal: done.signal });
    const onFinding = (finding: Finding) => {
      if (!fails(finding)) return;
      const error = new TapeError('mismatch', `stopped waiting for ${what}:\n${formatFinding(finding)}`);
      // The frame that differs may be the very one that is waited for.
      setImmediate(reject, error);
    };
    served.findings.forEach(onFinding);
    served.events.on('finding', onFinding);
    done.signal.addEventListener('abort', () => {
      clearTimeout(timer);
      served.events.off('finding', onFinding);
    });
  });
  const frame = hold ? served.edits.reached(hold) : served.traffic.waitFor(method!, nth, done.signal);
  return Promise.race([frame, failure]).finally(() => done.abort());
}
