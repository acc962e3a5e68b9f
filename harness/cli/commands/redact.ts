import { basename, join, relative, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import { messageOf, TapeError } from '../../errors.ts';
import type { Report } from '../../findings.ts';
import { filesBelow, findRecordings, isFolder } from '../../recording/find.ts';
import { checkFile, redactFile } from '../../redact/file.ts';
import { printable } from '../../report/terminal.ts';
import { count } from '../../report/wording.ts';
import { finish, withReportOptions, type ReportOptions } from '../output.ts';
import { printError, say } from '../print.ts';

interface Options extends ReportOptions {
  check?: boolean;
  out?: string;
}

/** Other tools give their captures either ending. */
const ENDING = /\.(?:jsonl|ndjson)$/i;
const SKIPPED = 'its name does not end in .jsonl or .ndjson';

export function define(command: Command): void {
  command
    .description('Hide secrets, names and private paths in recordings, or check that they hold none.')
    .argument('<path...>', 'recordings, or folders of them')
    .option('--check', 'change nothing: report each leak by file, line and kind, and exit 1 if there is one')
    .addOption(
      new Option('--out <path>', 'write to this file or folder instead of in place').conflicts('check'),
    );
  withReportOptions(command)
    .addHelpText(
      'after',
      `
Examples:
  codex-tape redact capture.jsonl --out recordings/approve.jsonl
  codex-tape redact --check recordings`,
    )
    .action(async (paths: string[], options: Options) => {
      const config = await loadConfig();
      await (options.check ? check(paths, options, config) : redact(paths, options, config));
    });
}

async function check(paths: string[], options: Options, config: Config): Promise<void> {
  const report: Report = { title: `Leaks in ${paths.join(', ')}`, checked: [], findings: [], unchecked: [] };
  for (const file of new Set(paths.flatMap((path) => findRecordings(path, ENDING)))) {
    try {
      report.findings.push(...checkFile(file, config.redact));
      report.checked.push(file);
    } catch (error) {
      await printError(error);
      report.unchecked.push({ recording: file, reason: messageOf(error), substantial: true });
    }
  }
  for (const recording of skippedIn(paths))
    report.unchecked.push({ recording, reason: SKIPPED, substantial: false });
  await finish(report, options, config);
}

/** A file that cannot be read stays as it is, and does not keep the others from being redacted. */
async function redact(paths: string[], { out }: Options, config: Config): Promise<void> {
  const targets = targetsOf(paths, out);
  for (const file of skippedIn(paths)) say(printable(`${file}: skipped, since ${SKIPPED}`));
  for (const [target, file] of targets) {
    try {
      const changed = await redactFile(file, target, config.redact);
      const result = changed === 0 ? 'nothing to hide' : `redacted ${count(changed, 'line')}`;
      say(printable(`${file}: ${result}${target === file ? '' : `, wrote ${target}`}`));
    } catch (error) {
      await printError(error);
      process.exitCode = 2;
    }
  }
}

function skippedIn(paths: string[]): Set<string> {
  const files = paths.filter(isFolder).flatMap((folder) => filesBelow(folder, (name) => !ENDING.test(name)));
  return new Set(files.filter((file) => !paths.includes(file)));
}

/** The source of each file to write. `out` is a folder unless it is plainly the name for one file. */
function targetsOf(paths: string[], out: string | undefined): Map<string, string> {
  const targets = new Map<string, string>();
  const sources = new Map(
    paths.flatMap((path) => findRecordings(path, ENDING).map((file) => [file, path] as const)),
  );
  const inputs = new Set([...sources.keys()].map((file) => resolve(file)));
  const isOneFile =
    out && paths.length === 1 && !isFolder(paths[0]!) && !isFolder(out) && !/[\\/]$/.test(out);
  for (const [file, path] of sources) {
    const target = !out ? file : isOneFile ? out : join(out, relative(path, file) || basename(file));
    if (targets.has(target) || (resolve(target) !== resolve(file) && inputs.has(resolve(target)))) {
      throw new TapeError('usage', `writing ${file} to ${target} would overwrite another recording`, {
        hint: 'Give --out another folder, or redact the files one by one.',
      });
    }
    targets.set(target, file);
  }
  return targets;
}
