import { availableParallelism } from 'node:os';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { FAULT_NAMES, faultNamed, type Expectation, type FaultSpec } from '../../edits/faults/catalog.ts';
import type { ReplayOptions } from '../../replay/replay.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { quote } from '../../wire/shell.ts';
import { sweep, type SweepRow } from '../../sweep/sweep.ts';
import { isTapeFolder } from '../../tapes/suite.ts';
import { finish, withReportOptions, type ReportOptions } from '../output.ts';
import { print, say } from '../print.ts';
import { parseCount, parseSeconds, withReplayOptions } from '../replay-options.ts';

interface Options extends ReplayOptions, ReportOptions {
  fault?: FaultSpec[];
  edits?: string;
  jobs: number;
  timeout?: number;
}

export function define(command: Command): void {
  const named = (expect: Expectation) =>
    FAULT_NAMES.filter((name) => faultNamed(name).expect === expect).join(', ');
  command
    .description('Run a command once under each fault, and report what it survives.')
    .usage('<path> [options] -- <command...>')
    .argument('<path>', 'a recording that the command passes on, or a folder/ with one for each test')
    .argument('<command...>', 'what to run, such as your tests')
    .option('--fault <names...>', 'only these faults, each as NAME, NAME@METHOD or NAME@LINE')
    .option('--edits <file>', 'a JSON file of edits that lie under every fault')
    .option(
      '-j, --jobs <number>',
      'how many runs go at once; 1 runs them in turn',
      parseCount,
      Math.max(2, availableParallelism()),
    )
    .option(
      '--timeout <seconds>',
      'when a run counts as hung (default: 10 plus four times the clean run)',
      parseSeconds,
    );
  withReportOptions(withReplayOptions(command))
    .addHelpText(
      'after',
      `\nA client should carry on after: ${named('carry-on')}.\n\nIt should end, and not hang, after: ${named('end')}.` +
        `\n\nIt should do its work and end in spite of: ${named('shut-down')}.` +
        '\n\nExample:\n  codex-tape sweep test/chat.jsonl -- pytest -k chat',
    )
    .action(run);
}

async function run(file: string, command: string[], options: Options): Promise<void> {
  const { fault: faults, edits, jobs, timeout, pace, stallTimeout, applyFiles } = options;
  const config = await loadConfig();
  const path = isTapeFolder(file) ? file : locateRecording(file);
  const flags = [
    ...(edits === undefined ? [] : ['--edits', edits]),
    ...(pace === undefined ? [] : ['--pace', String(pace)]),
    ...(applyFiles ? ['--apply-files'] : []),
  ];
  const { rows, report } = await sweep({
    path,
    command,
    faults,
    config,
    jobs,
    timeout,
    replay: { pace, stallTimeout, applyFiles, edits },
    reproduce: (fault) =>
      ['codex-tape', 'run', path, '--fault', fault, ...flags, '--', ...command].map(quote).join(' '),
    onLimit: (clean, limit) => say(`The clean run took ${clean.toFixed(1)} s. Each fault gets ${limit} s.`),
  });
  if (options.format === 'text') await print(`${tableOf(rows, process.stdout)}\n\n`);
  else say(tableOf(rows, process.stderr));
  // JUnit shows all that was checked as a passing test, unless a finding is about a file of that name.
  if (options.format === 'junit') {
    report.checked = report.checked.filter(
      (name) => !rows.some(({ fault, finding }) => fault === name && finding),
    );
  }
  await finish(report, options, config);
}

function tableOf(rows: SweepRow[], stream: NodeJS.WriteStream): string {
  const { red, green, dim } = colorsFor(stream);
  const paint = { survived: green, 'failed cleanly': green, hung: red, broke: red, 'does not apply': dim };
  const width = Math.max(...rows.map(({ fault }) => fault.length));
  return rows
    .map(({ fault, result, note }) => {
      const remark = note && result !== 'does not apply' ? `  (${printable(note)})` : '';
      return `${fault.padEnd(width)}  ${paint[result](result)}${remark}`;
    })
    .join('\n');
}
