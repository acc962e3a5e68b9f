import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import { readRecording } from '../../recording/read.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { judge } from '../../report/outcome.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { chooseRelease } from '../codex.ts';
import { print, say } from '../print.ts';
import {
  refuseOptions,
  runnerOptions,
  splitAtCommand,
  WITH_COMMAND_ONLY,
  withTestCommandOptions,
  type TestCommandOptions,
} from '../test-command.ts';

interface Options extends TestCommandOptions {
  good: string;
  bad: string;
  rule?: string;
  method?: string;
}

export function define(command: Command): void {
  command
    .description('Name the first Codex release that breaks your tests, or a recording.')
    .argument('[path...]', 'with a command, recordings or folders; with none, one recording')
    .requiredOption('--good <version>', 'a release on which it works')
    .requiredOption('--bad <version>', 'a later release, or `latest`, on which it does not')
    .option('--rule <id>', 'look for findings of this rule, in place of all breaking ones')
    .optionsGroup('With no command:')
    .option('--method <name>', 'look for breaking and risky findings about this method');
  withTestCommandOptions(command)
    .option('--edits <file>', 'a JSON file that says how the server differs from the real one')
    .addHelpText(
      'after',
      `
Examples:
  codex-tape bisect test/tapes/ --good 0.147.0 --bad latest -- pytest
  codex-tape bisect test/rewind.jsonl --good 0.147.0 --bad latest`,
    )
    .action((words: string[], options: Options) => {
      const { paths, command: tests } = splitAtCommand(words);
      refuseOptions(options, tests ? ['method'] : [...WITH_COMMAND_ONLY, 'edits'], tests !== undefined);
      return tests ? bisectTests(paths, tests, options) : bisectRecording(paths, options);
    });
}

async function bisectTests(paths: string[], command: string[], options: Options): Promise<void> {
  const { bisectWithCommand } = await import('../../drift/command/bisect.ts');
  const { formatCulprits } = await import('../../drift/bisect-recording.ts');
  const { publishedVersions } = await import('../../codex/npm.ts');
  const { redactOutcome } = await import('../privacy.ts');
  const { rule } = options;
  if (rule !== undefined && rule !== 'tests-fail' && rule !== 'value-rejected')
    throw new TapeError('usage', `${rule} is not a rule of a command`, {
      hint: 'Give tests-fail or value-rejected.',
    });

  const config = await loadConfig();
  const tests = await runnerOptions(paths, command, options, config);
  const range = await rangeOf(options);
  const culprit = await bisectWithCommand({ ...tests, ...range, rule, published: await publishedVersions() });
  // A finding quotes the command's output, which may hold private values.
  const report = { title: '', checked: tests.recordings, findings: culprit.findings, unchecked: [] };
  const outcome = judge(report, { failOn: 'breaking', accept: [], rulesInPlay: [] });
  const { findings } = await redactOutcome(outcome, config.redact);
  await print(
    formatCulprits([{ ...culprit, findings }], [], range.good, { colors: colorsFor(process.stdout) }),
  );
}

async function rangeOf({ good, bad }: Options): Promise<{ good: string; bad: string }> {
  const { checkRange } = await import('../../drift/bisect.ts');
  const { latestVersion } = await import('../../codex/npm.ts');
  const range = { good, bad: bad === 'latest' ? await latestVersion() : bad };
  checkRange(range);
  return range;
}

async function bisectRecording([file, ...others]: string[], options: Options): Promise<void> {
  if (file === undefined || others.length > 0) {
    throw new TapeError('usage', 'with no command, bisect takes one recording', {
      hint: 'Name one, or add the command that runs your tests, as in: -- pytest',
    });
  }
  const { bisectEach } = await import('../../drift/bisect.ts');
  const { describeTrial, formatCulprits, tryRecording } = await import('../../drift/bisect-recording.ts');
  const { rulesOfCheck } = await import('../../drift/check.ts');
  const { publishedVersions } = await import('../../codex/npm.ts');
  if (options.rule !== undefined && !rulesOfCheck().includes(options.rule)) {
    throw new TapeError('usage', `${options.rule} is not a rule of check`, {
      hint: `The rules are: ${rulesOfCheck().join(', ')}`,
    });
  }

  const config = await loadConfig();
  const recording = readRecording(locateRecording(file));
  const range = await rangeOf(options);

  const { culprits, already } = await bisectEach(await publishedVersions(), range, async (version) => {
    const trial = await tryRecording(recording, options, {
      release: await chooseRelease(version),
      config,
      onFetch: say,
    });
    say(printable(`${version}: ${describeTrial(trial)}`));
    return trial;
  });
  await print(formatCulprits(culprits, already, range.good, { colors: colorsFor(process.stdout) }));
}
