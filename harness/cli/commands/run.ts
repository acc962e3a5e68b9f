import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Option, type Command } from 'commander';
import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import type { Report } from '../../findings.ts';
import { replayFinding } from '../../replay/rules.ts';
import { judge, type Outcome } from '../../report/outcome.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { formatFinding } from '../../report/text.ts';
import { locationOf } from '../../report/wording.ts';
import { isMendedByRecording } from '../../tapes/advice.ts';
import { NEVER_SPAWNED_HINT } from '../../tapes/back-end.ts';
import { RECORD_MODES, type TapeOptions } from '../../tapes/options.ts';
import { isTapeFolder, Suite } from '../../tapes/suite.ts';
import { OPENED_LIST, unopenedIn } from '../../tapes/unused.ts';
import { quote } from '../../wire/shell.ts';
import { withCodexOption } from '../codex.ts';
import { finish, withReportOptions, type ReportOptions } from '../output.ts';
import { say } from '../print.ts';
import { withEditOptions, withReplayOptions } from '../replay-options.ts';
import { supervise } from '../supervise.ts';

type Options = TapeOptions & ReportOptions & { unused?: 'report' | 'delete'; trace?: string };

/** The options that a new recording needs again. */
const RECORDING_OPTIONS = ['codex', 'model', 'account', 'edits', 'live', 'home', 'trustProject'] as const;

export function define(command: Command): void {
  command
    .description('Run a command with a stand-in `codex` that replays a recording, or records it.')
    .usage('<path> [options] -- <command...>')
    .argument('<path>', 'a recording, or a folder/ with one for each test')
    .argument('<command...>', 'what to run, such as your tests')
    .addOption(
      new Option(
        '--record <mode>',
        'when to record (default: once; none when CI is set); real saves nothing',
      ).choices(RECORD_MODES),
    )
    .addOption(
      new Option('--unused <action>', "what to do with a folder's recordings that no test opened").choices([
        'report',
        'delete',
      ]),
    )
    .option('--trace <file>', 'if the run fails, write a web page that shows what happened');
  withCodexOption(command)
    .option('--model <script>', 'a JSON file that says what the model does while recording')
    .option('--account <file>', 'a JSON file that says who is logged in while recording')
    .option('--live', 'record with your own login and the real model')
    .option('--home <folder>', "record with a copy of this Codex home's config and skills")
    .option('--trust-project', "let Codex load the project's .codex/ while recording");
  withReportOptions(withEditOptions(withReplayOptions(command)))
    .addHelpText('after', '\nExample:\n  codex-tape run test/tapes/ -- pytest')
    .action(run);
}

async function run(path: string, command: string[], options: Options): Promise<void> {
  if (options.unused && !isTapeFolder(path)) {
    throw new TapeError('usage', '--unused needs a folder of tapes', {
      file: path,
      hint: 'End its name with a slash.',
    });
  }
  const config = await loadConfig();
  const tracer = options.trace === undefined ? undefined : await import('../trace.ts');
  tracer?.clearTrace(options.trace!);
  const suite = await Suite.open(path, options, { config, remark: (text) => say(printable(text)) });
  try {
    if (options.unused) process.env[OPENED_LIST] = join(suite.folder, 'opened');
    const exitCode = await supervise(suite, command, {
      ...options,
      stdout: options.format === 'text' ? 'inherit' : 2,
    });
    const report = await suite.verify({ saves: exitCode === 0 });
    for (const { file, mode } of suite.tapes) {
      if (exitCode !== 0 && mode === 'record')
        say(printable(`The command failed, so ${file} was not written.`));
    }
    if (!options.fault) adviseRecording(suite, report, path, command, options);
    if (exitCode === 0 && isTapeFolder(path)) settleUnused(suite, report, path, options);
    const outcome = judge(report, { failOn: options.failOn, accept: config.accept, rulesInPlay: [] });
    await (options.format === 'text' ? tell(outcome, options, config) : finish(report, options, config));
    process.exitCode = exitCode || outcome.exitCode;
    if (tracer && process.exitCode !== 0) {
      await tracer.writeTrace(options.trace!, suite.tapes, outcome, config.redact);
      say(printable(`Wrote ${options.trace}`));
    }
  } finally {
    await suite.close();
  }
}

/** The command owns stdout, and a replay that went well has nothing to add to it. */
async function tell(outcome: Outcome, { verbose }: Options, config: Config): Promise<void> {
  if (outcome.findings.length + outcome.accepted.length + outcome.unchecked.length === 0) return;
  const { redactOutcome } = await import('../privacy.ts');
  const { findings, accepted, unchecked } = await redactOutcome(outcome, config.redact);
  for (const finding of findings) say(formatFinding(finding, { colors: colorsFor(process.stderr), verbose }));
  for (const { message, reason } of accepted) say(printable(`accepted: ${message}: ${reason}`));
  for (const item of unchecked)
    say(printable(`${locationOf(item)}  not checked: ${item.reason}`.trimStart()));
}

function adviseRecording(
  { tapes }: Suite,
  { findings }: Report,
  path: string,
  command: string[],
  options: Options,
): void {
  const replayed = new Set(tapes.flatMap(({ file, mode }) => (mode === 'replay' ? file : [])));
  const last = findings.findLast(
    (finding) => replayed.has(finding.recording!) && isMendedByRecording(finding),
  );
  const flags = RECORDING_OPTIONS.flatMap((name) => {
    const [flag, value] = [`--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`, options[name]];
    return typeof value === 'string' ? [flag, value] : value ? [flag] : [];
  });
  const words = ['codex-tape', 'run', path, '--record', 'all', ...flags, '--', ...command];
  if (last)
    last.hint = [last.hint ?? [], `If this is intended: ${words.map(quote).join(' ')}`].flat().join('\n');
}

/** Reports or deletes the recordings that no test opened, provided that nothing else went wrong. */
function settleUnused(suite: Suite, report: Report, folder: string, { unused }: Options): void {
  if (report.findings.length + report.unchecked.length > 0) return;
  const { opened, unopened } = unused ? unopenedIn(folder) : { opened: suite.tapes.length, unopened: [] };
  if (opened === 0) {
    const reason = `the command opened no tape, so none was checked. ${NEVER_SPAWNED_HINT}`;
    return void report.unchecked.push({ recording: folder, reason, substantial: unused !== undefined });
  }
  for (const recording of unopened) {
    if (unused === 'report') {
      const hint = 'If its test is gone, run the whole suite with --unused delete.';
      report.findings.push(
        replayFinding('unused-tape', { recording, message: 'no test opened this recording', hint }),
      );
    } else {
      rmSync(recording);
      say(printable(`Deleted ${recording}, which no test opened.`));
    }
  }
}
