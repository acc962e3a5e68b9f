import { identityOf } from '../compare/merge.ts';
import type { Drift } from '../compare/rules.ts';
import type { Unchecked } from '../findings.ts';
import { inParallel } from '../scenario/pool.ts';
import { groupBy } from '../wire/group.ts';
import type { JudgedRun } from './judge.ts';

/** How often the release and the control must have run before a finding stands. */
interface Evidence {
  release: number;
  control: number;
}

/** One clean run proves little of a release that breaks now and then. */
const USUAL: Evidence = { release: 2, control: 2 };
/** Whether and when a frame comes is where Codex has its races. */
const FOR_TIMING: Evidence = { release: 3, control: 4 };
/** A rare race of the control's own takes many runs to show. */
const FOR_INTERMITTENT: Evidence = { release: 5, control: 20 };
/** For a difference that those runs have not told apart from such a race. */
const FOR_RARE: Evidence = { release: 15, control: 30 };
/** An additive finding does not fail a check by default, so it is worth fewer runs. */
const FOR_ADDITION: Evidence = { release: 2, control: 1 };
const FOR_INTERMITTENT_ADDITION: Evidence = { release: 3, control: 6 };

/** The chance of a race below which no further runs are made, and that above which there is no finding. */
const CONVINCING = 0.005;
const DOUBTFUL = 0.04;

const TIMING_RULES = new Set([
  'order-changed',
  'count-changed',
  'frame-removed',
  'item-never-completes',
  'response-late',
]);

/** The control runs a few at a time, since the first one that shows a race settles it. */
const CONTROLS_AT_ONCE = 2;
const MAX_FAILURES = 3;

/** Each run is held against one reference, which is a run of the control or a golden. */
export interface Runs {
  runRelease: () => Promise<JudgedRun>;
  runControl: () => Promise<JudgedRun>;
  /** For how many runs of the control the reference stands. A golden is saved once two runs agree. */
  controlRuns: number;
  /** A run of the release that has been made already. */
  first?: JudgedRun;
}

export interface Confirmed {
  findings: Drift[];
  /** What every further run of the control shows too. That is no race: the reference is the odd one out. */
  onControl: Drift[];
  /** What came too seldom to be told apart from a race that the control has too. */
  tooRare: Unchecked[];
  /** Why nothing could be confirmed, if no run of the release reached its end and no finding says so. */
  unconfirmed?: string;
}

interface Count {
  /** One for each place in the first run that shows it. */
  drifts: Drift[];
  seen: number;
  /** The runs that could have shown it. One that stopped early does not count against it. */
  of: number;
}

/**
 * Runs the release and the control until each difference is settled. One that the control shows too is a race, and
 * is dropped. One that comes in only some runs of the release, and in none of the control, is intermittent.
 */
export async function confirm({ runRelease, runControl, controlRuns, first }: Runs): Promise<Confirmed> {
  const runs = first ? [first] : [];
  const controls: JudgedRun[] = [];
  for (;;) {
    const onControl = countsIn(controls);
    const open = [...countsIn(runs)].flatMap(([identity, count]) => (onControl.has(identity) ? [] : [count]));
    const allControls = controlRuns + controls.filter(isComplete).length;
    const needed = open.map((count) => evidenceFor(count, allControls));
    const moreRuns = lacking(Math.max(USUAL.release, ...needed.map(({ release }) => release)), runs);
    const moreControls = lacking(
      Math.max(0, ...needed.map(({ control }) => control)) - controlRuns,
      controls,
    );
    // After the first runs the control goes first, since it may make further runs of the release needless.
    if (runs.length >= USUAL.release && moreControls > 0) {
      controls.push(...(await repeat(Math.min(moreControls, CONTROLS_AT_ONCE), runControl)));
    } else if (moreRuns > 0) runs.push(...(await repeat(moreRuns, runRelease)));
    else return conclude(open, runs, onControl, allControls);
  }
}

/** How many runs it takes to have `wanted` complete ones. Where most runs fail, more of them would show nothing new. */
function lacking(wanted: number, runs: JudgedRun[]): number {
  const complete = runs.filter(isComplete).length;
  const isHopeless = complete === 0 ? runs.length >= USUAL.release : runs.length - complete >= MAX_FAILURES;
  return isHopeless ? 0 : wanted - complete;
}

function conclude(
  open: Count[],
  runs: JudgedRun[],
  onControl: Map<string, Count>,
  controlRuns: number,
): Confirmed {
  const isTooRare = (count: Count) => !isSteady(count) && chanceOfRace(count, controlRuns) > DOUBTFUL;
  const findings = open
    .filter((count) => !isTooRare(count))
    .flatMap((count) => withCount(count, controlRuns));
  const tooRare = open.filter(isTooRare).map((count) => {
    const { recording, line, method, message } = withCount(count, controlRuns)[0]!;
    return {
      recording,
      line,
      method,
      reason: `too rare to tell from a race: ${message}`,
      substantial: false,
    };
  });
  const shared = [...countsIn(runs)].filter(
    ([identity, count]) => isSteady(count) && isSteady(onControl.get(identity)),
  );
  const isUnexplained = !runs.some(isComplete) && findings.every(({ severity }) => severity === 'additive');
  return {
    findings,
    tooRare,
    onControl: shared.flatMap(([, { drifts }]) => drifts),
    unconfirmed: isUnexplained ? `no run reached its end: ${runs[0]?.failure}` : undefined,
  };
}

/**
 * For a golden on the very binary that made it. The control is then the release itself, so what comes and goes is
 * a race of the control's, and only what comes every time is a finding.
 */
export async function confirmOnOwnRelease(run: () => Promise<JudgedRun>): Promise<Drift[]> {
  const runs: JudgedRun[] = [];
  for (;;) {
    runs.push(await run());
    const steady = [...countsIn(runs).values()].filter(isSteady);
    const needed = Math.max(1, ...steady.map((count) => evidenceForSteady(count).control + 1));
    if (
      runs.filter(isComplete).length >= needed ||
      runs.filter((run) => !isComplete(run)).length >= MAX_FAILURES
    )
      return steady.flatMap(({ drifts }) => drifts);
  }
}

function countsIn(runs: JudgedRun[]): Map<string, Count> {
  const counts = new Map<string, Count>();
  const complete = runs.filter(isComplete).length;
  for (const { findings, failure } of runs) {
    for (const [identity, drifts] of groupBy(findings, identityOf)) {
      const count = counts.get(identity) ?? { drifts, seen: 0, of: complete };
      counts.set(identity, count);
      count.seen++;
      if (failure !== undefined) count.of++;
    }
  }
  return counts;
}

function isComplete({ failure }: JudgedRun): boolean {
  return failure === undefined;
}

function isSteady(count: Count | undefined): boolean {
  return count !== undefined && count.seen === count.of;
}

function evidenceFor(count: Count, controlRuns: number): Evidence {
  if (isSteady(count)) return evidenceForSteady(count);
  if (count.drifts[0]!.severity === 'additive') return FOR_INTERMITTENT_ADDITION;
  const hasUsualRuns = count.of >= FOR_INTERMITTENT.release && controlRuns >= FOR_INTERMITTENT.control;
  return hasUsualRuns && chanceOfRace(count, controlRuns) > CONVINCING ? FOR_RARE : FOR_INTERMITTENT;
}

function evidenceForSteady({ drifts }: Count): Evidence {
  const [{ rule, severity }] = drifts as [Drift];
  if (severity === 'additive') return FOR_ADDITION;
  return TIMING_RULES.has(rule) ? FOR_TIMING : USUAL;
}

/** If both sides had the same race, how likely is it that all its sightings fall on the release's runs? */
function chanceOfRace({ seen, of }: Count, controlRuns: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < seen; drawn++) chance *= (of - drawn) / (of + controlRuns - drawn);
  return chance;
}

function withCount(count: Count, controlRuns: number): Drift[] {
  const { drifts, seen, of: runs } = count;
  if (isSteady(count)) return drifts;
  return drifts.map((drift) => ({
    ...drift,
    subject: drift.subject ?? drift.message,
    message: `${drift.message} (intermittent: in ${seen} of ${runs} runs, and in none of the control's ${controlRuns})`,
    intermittent: { seen, runs, controlRuns },
  }));
}

/** It waits for every run before it throws, so that each cleans up. */
function repeat(times: number, run: () => Promise<JudgedRun>): Promise<JudgedRun[]> {
  return inParallel(Array.from({ length: times }), run);
}
