import { InvalidArgumentError, type Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import type { Checked } from '../../drift/context.ts';
import { readRecording } from '../../recording/read.ts';
import { count } from '../../report/wording.ts';
import { chooseRelease, warnOfSystemConfig, withCodexOption } from '../codex.ts';
import { finish, withReportOptions, type ReportOptions } from '../output.ts';
import { say } from '../print.ts';
import { progress } from '../progress.ts';
import {
  bisectLine,
  refuseOptions,
  runnerOptions,
  splitAtCommand,
  WITH_COMMAND_ONLY,
  withTestCommandOptions,
  type TestCommandOptions,
} from '../test-command.ts';

interface Options extends ReportOptions, TestCommandOptions {
  codex?: string;
  baseline?: string;
  shard?: { index: number; total: number };
  redrive?: boolean;
}

export function define(command: Command): void {
  withReportOptions(withCodexOption(command))
    .description(
      'Find out whether a Codex release breaks your tests, or still behaves as the recordings say.',
    )
    .argument(
      '[path...]',
      'recordings or folders (default with no command: the newest version under recordings/)',
    )
    .option(
      '--baseline <release>',
      "the control (default: the recordings' own version; with a command, else the pin)",
    )
    .option(
      '--edits <file>',
      "edits for recordings with no NAME.edits.json, which are held against the release's schema",
    )
    .optionsGroup('With no command:')
    .option('--redrive', 're-drive each recording even if its scenario is at hand')
    .option('--shard <i/n>', 'check only the i-th of n parts, for a CI matrix', parseShard);
  withTestCommandOptions(command)
    .addHelpText(
      'after',
      '\nExamples:\n  codex-tape check test/tapes/ --codex latest -- pytest\n  codex-tape check recordings/0.147.0 --codex latest',
    )
    .action((words: string[], options: Options) => {
      const { paths, command: tests } = splitAtCommand(words);
      refuseOptions(options, tests ? ['redrive', 'shard'] : WITH_COMMAND_ONLY, tests !== undefined);
      return tests ? checkTests(paths, tests, options) : check(paths, options);
    });
}

async function checkTests(paths: string[], command: string[], options: Options): Promise<void> {
  const { checkWithCommand } = await import('../../drift/command/check.ts');
  const config = await loadConfig();
  const tests = await runnerOptions(paths, command, options, config);
  const release = await chooseRelease(options.codex, config);
  const baseline = options.baseline === undefined ? undefined : await chooseRelease(options.baseline);
  await warnOfSystemConfig();
  const report = await checkWithCommand({
    ...tests,
    release,
    baseline,
    bisectLine: (...range) => bisectLine(paths, command, options, range),
  });
  await finish(report, options, config);
}

async function check(paths: string[], options: Options): Promise<void> {
  const { chooseRecordings } = await import('../recordings.ts');
  const { checkRecordings, rulesOfCheck } = await import('../../drift/check.ts');
  const { findEdits } = await import('../../drift/edits.ts');
  const { shard, redrive } = options;

  const config = await loadConfig();
  const chosen = chooseRecordings(paths, config);
  const files = chosen.files.filter((_, index) => !shard || index % shard.total === shard.index - 1);
  const recordings = files.map(readRecording);
  const edits = findEdits(recordings, options.edits);
  const release = await chooseRelease(options.codex, config);
  const baseline = options.baseline === undefined ? undefined : await chooseRelease(options.baseline);
  await warnOfSystemConfig();

  const tell = progress(files);
  const report = await checkRecordings(recordings, {
    release,
    baseline,
    config,
    redrive,
    edits,
    onFetch: say,
    onChecked: ({ path }, result, how) =>
      tell(path, summarise(result) + (how === 'scenario' ? '' : ` (${how})`)),
  });
  const title = `${chosen.label}${shard ? ` (shard ${shard.index}/${shard.total})` : ''} on Codex ${release.version}`;
  const whole = !shard && !paths.some((path) => files.includes(path));
  await finish({ title, ...report }, options, config, whole ? rulesOfCheck() : []);
}

function summarise({ findings, unchecked }: Checked): string {
  const parts = [
    findings.length > 0 && count(findings.length, 'difference'),
    unchecked.some(({ substantial }) => substantial) && 'not checked in full',
  ];
  return parts.filter(Boolean).join(', ') || 'same';
}

function parseShard(text: string): Options['shard'] {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index < 1 || index > total) throw new InvalidArgumentError('Write it like 2/4, counting from 1.');
  return { index, total };
}
