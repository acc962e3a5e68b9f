import { existsSync } from 'node:fs';
import { extname, join, parse } from 'node:path';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import { readCaptures, type Capture } from '../../import/capture.ts';
import { isFolder } from '../../recording/find.ts';
import { refuseUnlessRecording } from '../../recording/first-line.ts';
import { writeRecording } from '../../recording/write.ts';
import { Redactor } from '../../redact/redactor.ts';
import { printable } from '../../report/terminal.ts';
import { count, some } from '../../report/wording.ts';
import { groupBy } from '../../wire/group.ts';
import { refuseToOverwrite } from '../overwrite.ts';
import { say } from '../print.ts';

export function define(command: Command): void {
  command
    .description("Turn other tools' captures of `codex app-server` into redacted recordings.")
    .argument('<file...>', 'captures; one that has a file for each direction needs both')
    .requiredOption('--out <path>', 'the recording to write, or a folder that gets one for each capture')
    .addHelpText(
      'after',
      `
Examples:
  codex-tape import fixtures/approve.ndjson --out recordings/approve.jsonl
  codex-tape import stdin.log stdout.log --out recordings/approve.jsonl
  codex-tape import fixtures/*.ndjson --out recordings/`,
    )
    .action(importFiles);
}

async function importFiles(files: string[], { out }: { out: string }): Promise<void> {
  const { redact: rules } = await loadConfig();
  // Everything is read and checked first, so that a mistake leaves nothing half done.
  const targets = targetsOf(readCaptures([...new Set(files)]), out);
  for (const path of targets.keys()) {
    refuseToOverwrite(path, files, '--out');
    refuseUnlessRecording(path);
  }
  for (const [path, captures] of targets) {
    const recording = { path, processes: captures.flatMap(({ processes }) => processes) };
    await writeRecording(path, new Redactor({ rules, envs: [process.env] }).recording(recording));
    for (const line of describe(path, captures)) say(printable(line));
  }
}

function targetsOf(captures: Capture[], out: string): Map<string, Capture[]> {
  const isForFolder = isFolder(out) || /[\\/]$/.test(out) || (extname(out) === '' && !existsSync(out));
  if (!isForFolder) return new Map([[out, captures]]);
  const targets = groupBy(captures, ({ files }) => join(out, `${parse(files[0]!).name}.jsonl`));
  for (const [path, [first, second]] of targets) {
    if (!second) continue;
    throw new TapeError(
      'usage',
      `${first!.files[0]} and ${second.files[0]} would both be written to ${path}`,
      {
        hint: 'Import them one by one, each with its own --out.',
      },
    );
  }
  return targets;
}

function* describe(path: string, captures: Capture[]): Generator<string> {
  const processes = captures.flatMap((capture) => capture.processes);
  const entries = processes.flatMap((process) => process.entries);
  const [client, server] = ['client', 'server'].map(
    (side) => entries.filter(({ kind }) => kind === side).length,
  );
  const spread = processes.length > 1 ? `, in ${processes.length} processes` : '';
  yield `Wrote ${path}: ${count(client!, 'frame')} from the client and ${server} from the server${spread}.`;
  for (const { file, lines } of captures.flatMap(({ skipped }) => skipped)) {
    if (lines.length > 0)
      yield `  Left out ${count(lines.length, 'line')} of ${file} with no frame: ${some(lines.map(String), 8)}.`;
  }
  if (client === 0)
    yield "  Without the client's frames it can be shown and checked against a schema, but not replayed.";
}
