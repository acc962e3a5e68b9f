import { availableParallelism } from 'node:os';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { readRecording } from '../../recording/read.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { FAULT_NAMES, faultNamed, type FaultSpec } from '../../edits/faults/catalog.ts';
import type { ReplayOptions } from '../../replay/replay.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { quote } from '../../wire/shell.ts';
import { sweep, type SweepRow } from '../../sweep/sweep.ts';
import { finish, withReportOptions, type ReportOptions } from '../output.ts';
import { print, say } from '../print.ts';
import { parseCount, parseSeconds, withReplayOptions } from '../replay-options.ts';

interface Options extends Omit<ReplayOptions, 'fault'>, ReportOptions {
  fault?: FaultSpec[];
  jobs: number;
  timeout?: number;
}

export function define(command: Command): void {
  const named = (expect: string) =>
    FAULT_NAMES.filter((name) => faultNamed(name).expect === expect).join(', ');
  command
    .description('Run a command once under each fault, and report what it survives.')
    .usage('<file> [options] -- <command...>')
    .argument('<file>', 'a recording that the command passes on')
    .argument('<command...>', 'what to run, such as your tests')
    .option('--fault <names...>', 'only these faults, each as NAME or NAME@LINE')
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
        '\n\nExample:\n  codex-tape sweep test/chat.jsonl -- pytest -k chat',
    )
    .action(run);
}

async function run(file: string, command: string[], options: Options): Promise<void> {
  const { fault: faults = FAULT_NAMES, jobs, timeout, pace, stallTimeout, applyFiles } = options;
  const config = await loadConfig();
  const recording = readRecording(locateRecording(file));
  const flags = [
    ...(pace === undefined ? [] : ['--pace', String(pace)]),
    ...(applyFiles ? ['--apply-files'] : []),
  ];
  const { rows, report } = await sweep({
    recording,
    command,
    faults,
    config,
    jobs,
    timeout,
    replay: { pace, stallTimeout, applyFiles },
    reproduce: (fault) =>
      ['codex-tape', 'run', recording.path, '--fault', fault, ...flags, '--', ...command]
        .map(quote)
        .join(' '),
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
