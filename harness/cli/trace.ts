import { existsSync, rmSync } from 'node:fs';
import type { RedactRule } from '../config/config.ts';
import { TapeError } from '../errors.ts';
import { readText, writeText } from '../files.ts';
import type { Finding } from '../findings.ts';
import { entriesOf, type Entry, type RecordedProcess } from '../recording/format.ts';
import { contentOf } from '../recording/write.ts';
import { Redactor } from '../redact/redactor.ts';
import { formatTracePage, isTracePage } from '../report/html/trace-page.ts';
import type { Outcome } from '../report/outcome.ts';
import { rowsOf } from '../report/timeline/rows.ts';
import { locationOf } from '../report/wording.ts';
import type { ServedTape } from '../tapes/served-tape.ts';
import { stringAt, stringifyJson, valueAt } from '../wire/json.ts';
import { redactOutcome } from './privacy.ts';

/** Removes the trace of an earlier run, which would pass for this run's. Any other file is refused. */
export function clearTrace(file: string): void {
  if (!existsSync(file)) return;
  if (isTracePage(readText(file))) return rmSync(file);
  throw new TapeError('usage', '--trace would overwrite this file, which is no trace', {
    file,
    hint: 'Give --trace another path.',
  });
}

/** Writes what passed between the client and the tapes that have findings, or all the tapes if none has. */
export async function writeTrace(
  file: string,
  tapes: ServedTape[],
  outcome: Outcome,
  rules: RedactRule[],
): Promise<void> {
  const failed = tapes.filter(({ file }) => outcome.findings.some(({ recording }) => recording === file));
  const shown = failed.length > 0 ? failed : tapes;
  const processes = shown.flatMap(processesOf);
  const envs = [process.env, ...shown.flatMap(({ launches }) => launches.map((launch) => launch.env))];
  const redactor = new Redactor({ rules, envs });
  const lines = entriesOf(redactor.recording({ path: file, processes })).map((entry, index) => ({
    entry: { ...entry, line: index + 1 },
    text: stringifyJson(contentOf(entry)),
  }));

  const entries = entriesOf({ path: file, processes });
  const hidden = await redactOutcome(outcome, rules, redactor);
  const page = formatTracePage({
    outcome: hidden,
    rows: rowsOf(lines, { withSources: true }),
    lines: outcome.findings.map((finding) => lineOfMismatch(finding, entries)),
  });
  await writeText(file, page);
}

/** Each launch starts with the name of its tape. */
function processesOf({ file, traffic }: ServedTape): RecordedProcess[] {
  return traffic.toProcesses().map((process) => ({
    ...process,
    entries: [{ kind: 'note', note: { step: file }, line: 0 }, ...process.entries],
  }));
}

/** The client's frame that a finding is about. It comes before the line of stderr in which the client is told of it. */
function lineOfMismatch(finding: Finding, entries: Entry[]): number | undefined {
  const headline = `${locationOf(finding)}  ${finding.message}`;
  const told = entries.findIndex(
    (entry) => entry.kind === 'note' && stringAt(entry.note, 'stderr')?.startsWith(headline),
  );
  if (told < 0) return undefined;
  const id = valueAt(finding.frames?.after, 'id');
  const index = entries.findLastIndex(
    (entry, at) =>
      at < told &&
      (entry.kind === 'meta' || (entry.kind === 'client' && (id ?? entry.frame.id) === entry.frame.id)),
  );
  return index + 1;
}
