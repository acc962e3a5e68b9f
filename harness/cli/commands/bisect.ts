import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import { readRecording } from '../../recording/read.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { chooseRelease } from '../codex.ts';
import { print, say } from '../print.ts';

interface Options {
  good: string;
  bad: string;
  rule?: string;
  method?: string;
}

export function define(command: Command): void {
  command
    .description('Name the first Codex release that breaks a recording.')
    .argument('<file>', 'a recording')
    .requiredOption('--good <version>', 'a release on which it works')
    .requiredOption('--bad <version>', 'a later release, or `latest`, on which it does not')
    .option('--rule <id>', 'look for findings of this rule, in place of all breaking ones')
    .option('--method <name>', 'look for breaking and risky findings about this method')
    .addHelpText('after', '\nExample:\n  codex-tape bisect test/rewind.jsonl --good 0.147.0 --bad latest')
    .action(run);
}

async function run(file: string, options: Options): Promise<void> {
  const { bisectEach } = await import('../../drift/bisect.ts');
  const { describeTrial, formatCulprits, tryRecording } = await import('../../drift/bisect-recording.ts');
  const { rulesOfCheck } = await import('../../drift/check.ts');
  const { latestVersion, publishedVersions } = await import('../../codex/npm.ts');
  if (options.rule !== undefined && !rulesOfCheck().includes(options.rule)) {
    throw new TapeError('usage', `${options.rule} is not a rule of check`, {
      hint: `The rules are: ${rulesOfCheck().join(', ')}`,
    });
  }

  const config = await loadConfig();
  const recording = readRecording(locateRecording(file));
  const range = { good: options.good, bad: options.bad === 'latest' ? await latestVersion() : options.bad };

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
