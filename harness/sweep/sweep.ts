import pLimit from 'p-limit';
import type { Config } from '../config/config.ts';
import { codeOf, messageOf, TapeError } from '../errors.ts';
import type { Finding, Report } from '../findings.ts';
import {
  FAULT_NAMES,
  faultNamed,
  parseFault,
  type FaultName,
  type FaultSpec,
} from '../edits/faults/catalog.ts';
import { namesRecording } from '../report/accept.ts';
import { formatFinding } from '../report/text.ts';
import type { TapeOptions } from '../tapes/options.ts';
import { sweepFinding } from './rules.ts';
import { runCommand, type CommandRun } from './command-run.ts';

export interface SweepOptions {
  /** A recording, or a folder with one for each test. */
  path: string;
  command: string[];
  /** By default, all. */
  faults?: FaultSpec[];
  replay: Omit<TapeOptions, 'fault'>;
  config: Config;
  /** How many runs go at once. */
  jobs: number;
  /** Seconds for each run. By default it follows from the clean run. */
  timeout?: number;
  /** The command line that repeats a fault. */
  reproduce: (fault: FaultSpec) => string;
  onLimit: (cleanSeconds: number, limit: number) => void;
}

export interface SweepRow {
  fault: FaultSpec;
  result: 'survived' | 'failed cleanly' | 'hung' | 'broke' | 'does not apply';
  /** Why it does not apply, why the config accepts it, or what else there is to say. */
  note?: string;
  finding?: Finding;
}

/** A client needs time to notice that a server has gone silent, however quick its clean run is. */
const LIMIT = { seconds: 10, cleanRuns: 4 };
const CLEAN_LIMIT = 600;
const OUTPUT_LINES = 8;

/** Runs a command clean, and then once under each fault. */
export async function sweep(options: SweepOptions): Promise<{ rows: SweepRow[]; report: Report }> {
  const { path, command, faults = FAULT_NAMES, replay, config, jobs, timeout } = options;
  for (const fault of faults) parseFault(fault);
  const clean = await runCommand(path, replay, config, command, Math.max(timeout ?? 0, CLEAN_LIMIT));
  const how = failureOf(clean);
  if (how !== undefined) {
    throw new TapeError('unavailable', `the command fails with no fault: ${how}\n${evidenceOf(clean)}`, {
      file: path,
      hint: 'Get it to pass under `codex-tape run` first.',
    });
  }

  const limit = timeout || Math.ceil(LIMIT.seconds + LIMIT.cleanRuns * clean.seconds);
  options.onLimit(clean.seconds, limit);
  const rows = await pLimit(jobs).map(faults, (fault) => rowFor(fault, limit, options));
  const skipped = rows.filter(({ result }) => result === 'does not apply');
  const report = {
    title: `Sweep of ${path}`,
    checked: rows.filter((row) => !skipped.includes(row)).map(({ fault }) => fault),
    findings: rows.flatMap(({ finding }) => finding ?? []),
    unchecked: skipped.map(({ note = '' }) => ({
      reason: note,
      substantial: skipped.length === rows.length,
    })),
  };
  return { rows, report };
}

function failureOf({ hang, exitCode, report }: CommandRun): string | undefined {
  const problem = hang ?? report.unchecked.find(({ substantial }) => substantial)?.reason;
  if (problem !== undefined) return problem;
  if (exitCode !== 0) return `it exited with ${exitCode}`;
  return report.findings.length > 0 ? 'it does not fit the recording or its edits' : undefined;
}

async function rowFor(fault: FaultSpec, limit: number, options: SweepOptions): Promise<SweepRow> {
  const { path, command, config, reproduce } = options;
  let run;
  try {
    run = await runCommand(path, { ...options.replay, fault }, config, command, limit);
  } catch (error) {
    if (codeOf(error) !== 'unavailable') throw error;
    return { fault, result: 'does not apply', note: messageOf(error) };
  }
  if (!run.struck && !run.hang)
    return { fault, result: 'does not apply', note: `${path}: ${run.report.unchecked.at(-1)?.reason}` };

  const { name } = parseFault(fault);
  const { recording = path, line } = run.struck ?? {};
  const { result, rule, message } = classify(name, run);
  if (!rule) return { fault, result };
  const accepted = config.accept.find(
    (entry) =>
      entry.rule === rule &&
      (entry.fault === name || entry.fault === fault) &&
      (entry.recording === undefined || namesRecording(entry.recording, recording)),
  );
  if (accepted) return { fault, result, note: `accepted: ${accepted.reason}` };

  const isExcused = rule === 'hung' && faultNamed(name).isAdvisory && !options.faults;
  const isSuccess = rule === 'false-success';
  const cause = isSuccess
    ? 'The client swallows the failure, or the test asserts nothing about the turn.'
    : faultNamed(name).cause;
  const finding = sweepFinding(rule, {
    recording,
    severity: isExcused ? 'additive' : undefined,
    line,
    message: `${fault}: ${message}`,
    detail: evidenceOf(run),
    hint: `Usual cause: ${cause}\nReproduce: ${reproduce(fault)}`,
  });
  if (isExcused) return { fault, result, note: 'fails the sweep only if you name it with --fault', finding };
  return { fault, result, note: isSuccess ? 'reported success' : undefined, finding };
}

function classify(name: FaultName, { hang, exitCode, report, isComplete }: CommandRun) {
  if (hang) return { result: 'hung', rule: 'hung', message: `the command hung: ${hang}` } as const;
  const { expect } = faultNamed(name);
  if (expect === 'carry-on' || (expect === 'shut-down' && exitCode === 0)) {
    if (exitCode === 0 && report.findings.length === 0) return { result: 'survived' } as const;
    const how = exitCode === 0 ? 'left the recording' : `exited with ${exitCode}`;
    return {
      result: 'broke',
      rule: 'broke',
      message: `the command ${how}, and should have carried on`,
    } as const;
  }
  if (exitCode !== 0) return { result: 'failed cleanly' } as const;
  // Overload is the one fatal fault that a client can get over, by trying again.
  if (name === 'overloaded' && isComplete) return { result: 'survived' } as const;
  return {
    result: 'survived',
    rule: 'false-success',
    message: 'the command reported success although the server failed',
  } as const;
}

/** The first finding, and the end of the command's output without what the stand-in printed there. */
function evidenceOf({ report, output }: CommandRun): string {
  const found = report.findings.slice(0, 1).flatMap((finding) => formatFinding(finding).split('\n'));
  const printed = output
    .trimEnd()
    .split('\n')
    .filter((line) => !found.includes(line));
  return [...found, ...printed.slice(-OUTPUT_LINES)].join('\n');
}
