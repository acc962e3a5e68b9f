import { TapeError } from '../../errors.ts';
import type { Finding, Report, Unchecked } from '../../findings.ts';
import { isFrameEntry, type Recording } from '../../recording/format.ts';
import type { Connection } from '../../wire/connection.ts';
import { FrameTracker, type TrackedFrame } from '../frame-tracker.ts';
import { faultNamed, parseFault, type FaultName, type ParsedFault } from './catalog.ts';
import type { FaultHooks, FaultSite, FaultPlace } from './fault.ts';

/** The fault strikes at the `nth` frame that fits. */
interface Target {
  fits: (tracked: TrackedFrame) => boolean;
  nth: number;
  line?: number;
}

type RecordedFrame = TrackedFrame & { line: number };

const ANY_SERVER_FRAME = { fits: ({ sender }: TrackedFrame) => sender === 'server', name: 'a server frame' };

/** The fault of one tape, with its place. Throws `unavailable` if the recording has no such place. */
export class PlacedFault {
  readonly name: FaultName;
  /** What the report lists for as long as the fault has not struck. */
  readonly notStruck: Unchecked;
  readonly #parsed: ParsedFault;
  readonly #file: string;
  readonly #target: Target | undefined;
  /** In a recording of one process, each launch gets the same frames, and so the fault too. */
  readonly #countsEachLaunch: boolean;
  readonly #count = { matches: 0 };
  readonly #findings: Finding[] = [];
  #hasStruck = false;

  constructor(spec: string, file: string, recording: Recording | undefined) {
    this.#parsed = parseFault(spec);
    this.name = this.#parsed.name;
    this.#file = file;
    const { place, stdioOnly } = faultNamed(this.name);
    const processes = recording && conversationsOf(recording);
    this.#countsEachLaunch = (processes?.length ?? 1) === 1;
    this.#target = place && (processes ? this.#find(place, processes.flat()) : this.#describe(place));
    const reason = `the fault ${this.name} never struck: the client did not get to it${stdioOnly ? ' over stdio' : ''}`;
    this.notStruck = { ...this.#place, reason, substantial: true };
  }

  /** Its place in the recording. */
  get line(): number | undefined {
    return this.#target?.line;
  }

  get hasStruck(): boolean {
    return this.#hasStruck;
  }

  get hasEndedClient(): boolean {
    return this.#hasStruck && faultNamed(this.name).expect === 'end';
  }

  hooksFor({ transport }: Connection): FaultHooks {
    const fault = faultNamed(this.name);
    if (fault.stdioOnly && transport === 'socket') return {};
    const count = this.#countsEachLaunch ? { matches: 0 } : this.#count;
    let target: TrackedFrame | undefined;
    const site: FaultSite = {
      isPlaced: this.#parsed.at !== undefined,
      bytes: Math.ceil((this.#parsed.size ?? 0) * 1024 ** 2),
      isTarget: (tracked) => tracked === target,
      strike: () => void (this.#hasStruck = true),
      fail: (finding) =>
        this.#findings.push({ rule: 'differs', severity: 'breaking', ...this.#place, ...finding }),
    };
    const hooks = fault.hooks?.(site) ?? {};
    const isEverywhere = fault.isEverywhere && !site.isPlaced;
    return {
      ...hooks,
      actionFor: (tracked) => {
        if (this.#target?.fits(tracked) && ++count.matches === this.#target.nth) target = tracked;
        if (!fault.edit) return hooks.actionFor?.(tracked);
        const applies = tracked === target || (isEverywhere && tracked.sender === 'server');
        const action = applies ? fault.edit(tracked, site) : undefined;
        if (action) site.strike();
        return action;
      },
    };
  }

  report(): Pick<Report, 'findings' | 'unchecked'> {
    return { findings: this.#findings, unchecked: this.#hasStruck ? [] : [this.notStruck] };
  }

  get #place() {
    return { recording: this.#file, line: this.line };
  }

  /** The target on real Codex, whose frames are not known beforehand. */
  #describe({ allowed = ANY_SERVER_FRAME, isDefault }: FaultPlace): Target {
    const { at } = this.#parsed;
    if (!at) return { fits: (tracked) => allowed.fits(tracked) && isDefault(tracked), nth: 1 };
    if ('method' in at)
      return { fits: (tracked) => allowed.fits(tracked) && tracked.method === at.method, nth: at.nth };
    throw new TapeError('usage', `the fault ${this.name} is placed by a line, and no recording is replayed`, {
      file: this.#file,
      hint: `Place it with ${this.name}@METHOD.`,
    });
  }

  /** The layer sees frames and no lines, so a line comes to mean "the nth frame with this method". */
  #find({ allowed = ANY_SERVER_FRAME, isDefault, pick }: FaultPlace, frames: RecordedFrame[]): Target {
    const { at } = this.#parsed;
    const places = frames.filter(allowed.fits);
    const withMethod = (method: string) => places.filter((tracked) => tracked.method === method);
    let found: TrackedFrame | undefined;
    if (!at) found = pick ? pick(places) : places.find(isDefault);
    else if ('line' in at) found = places.find(({ line }) => line === at.line);
    else found = withMethod(at.method)[at.nth - 1];
    if (!found) throw this.#noPlace(allowed.name, places.length > 0);
    const { method, line } = found as RecordedFrame;
    const nth = withMethod(method).findIndex((tracked) => tracked === found) + 1;
    return { fits: (tracked) => allowed.fits(tracked) && tracked.method === method, nth, line };
  }

  #noPlace(wanted: string, hasSuchFrames: boolean): TapeError {
    const { name, at } = this.#parsed;
    let reason = hasSuchFrames ? 'the recording has no turn' : `no line of the recording is ${wanted}`;
    if (at && 'line' in at) reason = `this line is not ${wanted}`;
    else if (at)
      reason = `the recording has no ${at.method}${at.nth > 1 ? `:${at.nth}` : ''} that is ${wanted}`;
    return new TapeError('unavailable', `the fault ${name} does not apply: ${reason}`, {
      file: this.#file,
      line: at && 'line' in at ? at.line : undefined,
      hint: `Pick ${wanted} with ${name}@METHOD or ${name}@LINE.`,
    });
  }
}

/** The messages of each recorded process that has any. */
export function conversationsOf({ processes }: Recording): RecordedFrame[][] {
  return processes
    .map(({ entries }) => {
      const tracker = new FrameTracker();
      return entries.filter(isFrameEntry).map(({ kind, frame, line }) => ({
        ...tracker.add(kind, frame),
        line,
      }));
    })
    .filter((frames) => frames.length > 0);
}
