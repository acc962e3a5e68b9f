import { TapeError } from '../../errors.ts';
import type { Frame } from '../../wire/frame.ts';
import type { ServedTape } from '../served-tape.ts';

export interface WaitParams {
  method?: string;
  nth?: number;
  hold?: string;
  timeoutMs?: number;
}

const DEFAULT_WAIT_MS = 10_000;

/** Waits for a frame. It fails, and names what it waited for, when the time is up or the tape is `closed`. */
export async function waitFor(
  served: ServedTape,
  { method, hold, nth = 1, timeoutMs = DEFAULT_WAIT_MS }: WaitParams,
  closed: AbortSignal,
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
    done.signal.addEventListener('abort', () => clearTimeout(timer));
  });
  const frame = hold ? served.edits.reached(hold) : served.traffic.waitFor(method!, nth, done.signal);
  return Promise.race([frame, failure]).finally(() => done.abort());
}
