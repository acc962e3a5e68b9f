import { isatty } from 'node:tty';
import { Option, type Command } from 'commander';
import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import type { Report } from '../../findings.ts';
import { DEFAULT_STALL_TIMEOUT } from '../../replay/replay.ts';
import { judge } from '../../report/outcome.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { formatFinding } from '../../report/text.ts';
import { locationOf } from '../../report/wording.ts';
import { exitCodeOf, onStuck, startCommand } from '../../tapes/command.ts';
import { openDeck, RECORD_MODES, type Deck, type TapeOptions } from '../../tapes/deck.ts';
import { quote } from '../../wire/shell.ts';
import { withCodexOption } from '../codex.ts';
import { finish, withReportOptions, type ReportOptions } from '../output.ts';
import { say } from '../print.ts';
import { withFaultOption, withReplayOptions } from '../replay-options.ts';

type Options = TapeOptions & ReportOptions & { model?: string };

export function define(command: Command): void {
  command
    .description('Run a command with a stand-in `codex` that replays a recording, or records it.')
    .usage('<file> [options] -- <command...>')
    .argument('<file>', 'the recording')
    .argument('<command...>', 'what to run, such as your tests')
    .addOption(
      new Option('--record <mode>', 'when to record (default: once; none when CI is set)').choices(
        RECORD_MODES,
      ),
    );
  withCodexOption(command)
    .option('--model <script>', 'a JSON file that says what the model does while recording')
    .option('--live', 'record with your own login and the real model')
    .option('--home <folder>', "record with a copy of this Codex home's config and skills")
    .option('--trust-project', "let Codex load the project's .codex/ while recording");
  withReportOptions(withFaultOption(withReplayOptions(command)))
    .addHelpText('after', '\nExample:\n  codex-tape run test/chat.jsonl -- pytest -k chat')
    .action(run);
}

async function run(file: string, command: string[], options: Options): Promise<void> {
  const config = await loadConfig();
  const deck = await openDeck(file, options, config, (remark) => say(printable(remark)));
  try {
    const exitCode = await supervise(deck, command, options);
    if (exitCode !== 0 && deck.mode === 'record') {
      say(printable(`The command failed, so ${file} was not written.`));
      process.exitCode = exitCode;
      return;
    }
    const report = await deck.finish();
    if (deck.mode === 'replay' && !options.fault) suggestRecording(report, file, command, options);
    await (options.format === 'text' ? tell : finish)(report, options, config);
    if (exitCode !== 0) process.exitCode = exitCode;
  } finally {
    await deck.close();
  }
}

/** Runs the command to its end, and gives its exit code. */
async function supervise(deck: Deck, command: string[], { format, stallTimeout }: Options): Promise<number> {
  const running = startCommand(command, deck.standIn, {
    stdio: ['inherit', format === 'text' ? 'inherit' : 2, 'inherit'],
  });
  let interruption: NodeJS.Signals | undefined;
  const pass = (signal: NodeJS.Signals) => {
    if (interruption) running.killAll();
    // A terminal sends Ctrl-C to the command too, and test runners skip their teardown on a second one.
    else if (signal !== 'SIGINT' || !isatty(0)) running.child.kill(signal);
    interruption = signal;
  };
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, pass);

  let wasKilled = false;
  const unwatch = onStuck(deck, stallTimeout ?? DEFAULT_STALL_TIMEOUT, () => {
    say('The replay has failed and the command is still running, so it was killed.');
    wasKilled = true;
    running.killAll();
  });

  try {
    const exitCode = await running.exited;
    if (interruption) return exitCode || exitCodeOf(interruption);
    return wasKilled ? 1 : exitCode;
  } finally {
    unwatch();
    for (const signal of signals) process.off(signal, pass);
  }
}

/** The command owns stdout, and a replay that went well has nothing to add to it. */
async function tell(report: Report, { failOn, verbose }: Options, config: Config): Promise<void> {
  const outcome = judge(report, { failOn, accept: config.accept, rulesInPlay: [] });
  process.exitCode = outcome.exitCode;
  if (report.findings.length + report.unchecked.length === 0) return;
  const { redactOutcome } = await import('../privacy.ts');
  const { findings, accepted, unchecked } = await redactOutcome(outcome, config.redact);
  for (const finding of findings) say(formatFinding(finding, { colors: colorsFor(process.stderr), verbose }));
  for (const { message, reason } of accepted) say(printable(`accepted: ${message}: ${reason}`));
  for (const item of unchecked) say(printable(`${locationOf(item)}  not checked: ${item.reason}`));
}

function suggestRecording(
  { findings }: Report,
  file: string,
  command: string[],
  { codex, model }: Options,
): void {
  const last = findings.at(-1);
  const flags = [...(codex ? ['--codex', codex] : []), ...(model ? ['--model', model] : [])];
  const words = ['codex-tape', 'run', file, '--record', 'all', ...flags, '--', ...command];
  if (last) last.hint ??= `If this is intended: ${words.map(quote).join(' ')}`;
}
