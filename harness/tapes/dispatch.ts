import type { Finding } from '../findings.ts';
import { parseInvocation } from '../protocol/command-line.ts';
import type { RecordedProcess } from '../recording/format.ts';
import { versionOf } from '../recording/messages.ts';
import { WORKSPACE } from '../protocol/placeholders.ts';
import type { Binding } from '../replay/match/live-values.ts';
import type { Connection } from '../replay/connection.ts';
import { lineOf } from '../replay/plan/graph.ts';
import { bytesOutput, type Output } from '../replay/play/output.ts';
import type { Player } from '../replay/play/player.ts';
import { isServer, isTurnCommand, type Replay } from '../replay/replay.ts';
import { replayFinding } from '../replay/rules.ts';
import { Writer } from '../replay/serve/writer.ts';
import { formatFinding } from '../report/text.ts';
import type { Frame } from '../wire/frame.ts';
import { LineSplitter } from '../wire/lines.ts';
import type { Journal } from './journal.ts';

/** One start of `codex` by a client. */
export interface Launch {
  /** Without those that choose a transport. An in-process client has none to compare. */
  args?: string[];
  cwd: string;
  /** The folder in which the test runs, which recordings call `/workspace`. */
  project: string;
}

/** The method under which config rules address the command line. */
const COMMAND_LINE = 'codex';

let sessions = 0;

/** Plays the recorded process that a launch stands for, and gives the exit code. */
export async function dispatch(
  replay: Replay,
  launch: Launch,
  connection: Connection,
  journal: Journal,
): Promise<number> {
  const onFinding = (finding: Finding) => {
    journal.add({ type: 'finding', finding });
    connection.errors.write(`${formatFinding(finding)}\n`);
  };
  const { args, cwd } = launch;
  const serves = !args || parseInvocation(args).serves;
  const players = replay.recording.processes
    .filter((process) => (serves ? isServer(process) : !parseInvocation(argumentsOf(process)).serves))
    .map((process) => replay.player(process, foldersOf(process, launch)));

  const live: Frame = { cmd: ['codex', ...(args ?? [])] };
  let fitting = players.filter(
    (player) =>
      (serves && !(args && isClientMade(player.process))) ||
      player.matcher.match(COMMAND_LINE, commandOf(player.process), live),
  );
  if (!serves && fitting.some(({ process }) => !isServer(process) && inputOf(process).length > 0)) {
    live.stdin = linesOf(Buffer.concat(await connection.input.toArray()));
    const { stdin } = live;
    fitting = fitting.filter(({ matcher, process }) =>
      matcher.match(COMMAND_LINE, { stdin: inputOf(process) }, { stdin }),
    );
  }

  const [first] = fitting;
  if (!first) {
    const version = knownVersion(replay, args);
    if (version) return writeAll([bytesOutput('stdout', `codex-cli ${version}\n`)], connection);
    onFinding(refusal(replay, players, live));
    return 1;
  }
  // Launches that are alike get their recorded processes in turn. The last one serves any further launch.
  const earlier = journal.take(String(first.process.line));
  const lead = fitting[Math.min(earlier, fitting.length - 1)]!;
  if (earlier >= fitting.length && isTurnCommand(lead.process)) {
    onFinding(unexpected(replay, live, ' more often than the recording holds it'));
    return 1;
  }
  if (!isServer(lead.process)) {
    journal.add({ type: 'command', process: lead.process.line });
    return writeAll(lead.start(), connection);
  }

  const session = `${process.pid}.${sessions++}`;
  const turn = fitting.indexOf(lead);
  let last = '';
  const code = await replay.play(
    [lead, ...fitting.slice(turn + 1), ...fitting.slice(0, turn)],
    connection,
    cwd,
    {
      onFinding,
      onFault: () => journal.add({ type: 'fault' }),
      onProgress(cast) {
        const awaited = cast.map(({ process, awaited }): [number, number] => [
          process.line,
          awaited ? lineOf(awaited) : 0,
        ]);
        if (last !== (last = awaited.join())) journal.add({ type: 'progress', session, awaited });
      },
    },
  );
  journal.add({ type: 'ended', session });
  return code;
}

/** Only `run` and the API record a client's own command line. A scenario's, or another tool's, is not binding. */
function isClientMade({ meta }: RecordedProcess): boolean {
  return meta.format !== undefined && meta.scenario === undefined;
}

function argumentsOf({ meta }: RecordedProcess): string[] {
  return meta.cmd?.slice(1) ?? ['app-server'];
}

function commandOf(process: RecordedProcess): Frame {
  return { cmd: ['codex', ...parseInvocation(argumentsOf(process)).args] };
}

function inputOf({ entries }: RecordedProcess): string[] {
  return entries.flatMap((entry) => (entry.kind === 'note' ? (entry.note.stdin ?? []) : []));
}

function linesOf(bytes: Buffer): string[] {
  const lines: string[] = [];
  const splitter = new LineSplitter((line) => lines.push(line));
  splitter.write(bytes);
  splitter.end();
  return lines;
}

function foldersOf({ meta }: RecordedProcess, { cwd, project }: Launch): Binding[] {
  return [
    [WORKSPACE, project],
    [meta.cwd ?? WORKSPACE, cwd],
  ];
}

/** A recording that no client made holds no probes, but it does say which version it is of. */
function knownVersion({ recording }: Replay, args: string[] = []): string | undefined {
  const isAsked = args.length === 1 && ['--version', '-V'].includes(args[0]!);
  return isAsked && !recording.processes.some(isClientMade) ? versionOf(recording) : undefined;
}

function refusal(replay: Replay, players: Player[], live: Frame): Finding {
  const [, command] = live.cmd as string[];
  const [nearest] = players
    .filter(({ process }) => isServer(process) || argumentsOf(process)[0] === command)
    .map(({ process, matcher }) => {
      const frame = { ...commandOf(process), ...(live.stdin && { stdin: inputOf(process) }) };
      return { frame, line: process.line, differences: matcher.explain(COMMAND_LINE, frame, live) };
    })
    .sort((a, b) => a.differences.length - b.differences.length);
  if (nearest) {
    const { frame, line, differences } = nearest;
    const entry = { kind: 'client', frame, line } as const;
    const finding = replay.describe({
      rule: 'differs',
      recorded: { entry, kind: 'other', method: COMMAND_LINE },
      live,
      differences,
    });
    const part = differences[0]?.path[0] === 'stdin' ? 'input to' : 'command line for';
    return { ...finding, message: `the client's ${part} Codex differs` };
  }
  return unexpected(replay, live, ', which the recording does not hold');
}

function unexpected(replay: Replay, live: Frame, why: string): Finding {
  const message = `the client ran \`${(replay.privacy.hide(live).cmd as string[]).join(' ')}\`${why}`;
  return replayFinding('unexpected', { recording: replay.recording.path, method: COMMAND_LINE, message });
}

function writeAll(outputs: Output[], connection: Connection): Promise<number> {
  return new Promise((onExit) =>
    new Writer(connection, { onExit }).push([...outputs, { kind: 'exit', code: 0 }]),
  );
}
