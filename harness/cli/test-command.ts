import type { Command } from 'commander';
import type { Config } from '../config/config.ts';
import type { RunnerOptions } from '../drift/command/runner.ts';
import { TapeError } from '../errors.ts';
import { printable } from '../report/terminal.ts';
import type { TapeOptions } from '../tapes/options.ts';
import { quote } from '../wire/shell.ts';
import { say } from './print.ts';
import { parseSeconds } from './replay-options.ts';

const TAPE_OPTIONS = ['model', 'account', 'edits', 'home', 'trustProject'] as const;

export interface TestCommandOptions extends Pick<TapeOptions, 'home' | 'trustProject'> {
  model?: string;
  account?: string;
  edits?: string;
  timeout?: number;
  verbose?: boolean;
}

/** The options of `withTestCommandOptions`. */
export const WITH_COMMAND_ONLY = ['model', 'account', 'home', 'trustProject', 'timeout'];

/** Adds the flags that `check` and `bisect` take together with `-- COMMAND`. */
export function withTestCommandOptions(command: Command): Command {
  return command
    .usage('[path...] [options] [-- <command...>]')
    .optionsGroup('With a command:')
    .option(
      '--model <script>',
      'a JSON file that says what the model does (default: the one that each recording names)',
    )
    .option('--account <file>', 'a JSON file that says who is logged in')
    .option('--home <folder>', "start from a copy of this Codex home's config and skills")
    .option('--trust-project', "let Codex load the project's .codex/")
    .option(
      '--timeout <seconds>',
      'the limit for each run (default: until it is silent for 60 s; 0 is no limit)',
      parseSeconds,
    );
}

/** Commander gives the paths and the words after `--` as one list. */
export function splitAtCommand(words: string[]): { paths: string[]; command?: string[] } {
  const dashes = process.argv.indexOf('--', 2);
  if (dashes < 0) return { paths: words };
  const command = process.argv.slice(dashes + 1);
  if (command.length === 0)
    throw new TapeError('usage', 'there is no command after --', {
      hint: 'Give the one that runs your tests, as in: -- pytest',
    });
  return { paths: words.slice(0, -command.length), command };
}

/** Refuses the flags that belong to the other form of the command. */
export function refuseOptions(options: object, names: string[], hasCommand: boolean): void {
  const name = names.find((candidate) => candidate in options);
  if (name === undefined) return;
  throw new TapeError('usage', `${flagOf(name)} ${hasCommand ? 'does not go with' : 'needs'} a command`, {
    hint: hasCommand ? 'Leave it out.' : 'Add the one that runs your tests, as in: -- pytest',
  });
}

export async function runnerOptions(
  paths: string[],
  command: string[],
  options: TestCommandOptions,
  config: Config,
): Promise<RunnerOptions> {
  const { recordingsAt } = await import('../drift/command/recordings.ts');
  return {
    paths,
    command,
    config,
    recordings: recordingsAt(paths),
    options: Object.fromEntries(
      TAPE_OPTIONS.flatMap((name) => (name in options ? [[name, options[name]]] : [])),
    ),
    timeout: options.timeout,
    onProgress: (line) => say(printable(line)),
    onOutput: options.verbose ? (text) => void process.stderr.write(text) : undefined,
  };
}

/** The command line that bisects with the same tests. */
export function bisectLine(
  paths: string[],
  command: string[],
  options: TestCommandOptions,
  range: [string, string],
): string {
  const flags = [...TAPE_OPTIONS, 'timeout' as const].flatMap((name) => {
    const value = options[name];
    return value === undefined ? [] : [flagOf(name), ...(value === true ? [] : [String(value)])];
  });
  const words = [
    'codex-tape',
    'bisect',
    ...paths,
    '--good',
    range[0],
    '--bad',
    range[1],
    ...flags,
    '--',
    ...command,
  ];
  return words.map(quote).join(' ');
}

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
}
