import { EventEmitter } from 'node:events';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { EditLayer } from '../../edits/layer.ts';
import { TapeError } from '../../errors.ts';
import type { Report } from '../../findings.ts';
import { STDIO } from '../../protocol/command-line.ts';
import type { Recording } from '../../recording/format.ts';
import { readRecording } from '../../recording/read.ts';
import { respellFor } from '../../redact/other-system.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { Replay, type ReplayOptions } from '../../replay/replay.ts';
import { printable } from '../../report/terminal.ts';
import { formatFinding } from '../../report/text.ts';
import { count, locationOf } from '../../report/wording.ts';
import { CHECK_FOLDER } from '../../tapes/back-end.ts';
import { PASSED_SIGNALS } from '../../tapes/launcher/link.ts';
import { PlayerBackEnd } from '../../tapes/player/back-end.ts';
import { isServer } from '../../tapes/player/processes.ts';
import { ServedTape } from '../../tapes/served-tape.ts';
import { noteOpened } from '../../tapes/unused.ts';
import { exitCodeOf, type Connection, type Exit, type Server } from '../../wire/connection.ts';
import { print, say } from '../print.ts';
import { parseCount, withEditOptions, withReplayOptions } from '../replay-options.ts';

interface Options extends ReplayOptions {
  listen: string;
  process: number;
  edits?: string;
  fault?: string;
}

export function define(command: Command): void {
  command
    .description('Be the server of a recording.')
    .argument('<file>', 'a recording, or the name of a shipped one')
    .option('--listen <url>', 'stdio://, ws://HOST:PORT or unix://PATH', STDIO)
    .option('--process <number>', 'which server to play, in a file that holds several', parseCount, 1);
  withEditOptions(withReplayOptions(command))
    .addHelpText(
      'after',
      '\nExample:\n  codex-tape serve 02-approvals-and-tools --listen ws://127.0.0.1:4500',
    )
    .action(async (file: string, options: Options) => process.exit(await serve(file, options)));
}

async function serve(name: string, options: Options): Promise<number> {
  const recording = oneServerOf(respellFor(readRecording(locateRecording(name))), options.process);
  const { path: file } = recording;
  const check = process.env[CHECK_FOLDER];
  if (check) new (await import('../../tapes/checked/run-folder.ts')).RunFolder(check).noteServed(file);
  noteOpened(file);
  const replay = new Replay(recording, options, await loadConfig());
  const edits = options.edits ? (await import('../../edits/load.ts')).loadEdits(options.edits) : [];
  const newLayer = () => new EditLayer({ file, edits, fault: options.fault, recording });
  const launch = { args: ['app-server'], cwd: process.cwd(), env: {}, inProcess: true };
  // Where a server happens to be started says nothing about its client, unless files are to be made there.
  const project = options.applyFiles ? launch.cwd : undefined;
  let unchecked: Report['unchecked'] = newLayer().report().unchecked;
  let hasFailed = false;

  // Each connection gets the recording from its start, and a verdict of its own.
  const play: Server = async (connection) => {
    const backEnd = new PlayerBackEnd(replay, project);
    const tape = new ServedTape({ file, mode: 'replay', backEnd, edits: newLayer(), stallTimeout: 0 });
    const exit = await tape.serve(launch, connection);
    const report = await tape.verify();
    // The client has been told of a mismatch on stderr already.
    if (!tape.hasFailed) for (const finding of report.findings) say(formatFinding(finding));
    hasFailed ||= report.findings.length > 0;
    if (unchecked.length > 0) ({ unchecked } = report);
    return exit;
  };

  const exit = await serveOn(options.listen, play);
  await print('');
  if (hasFailed) return 1;
  for (const item of unchecked) say(printable(`${locationOf(item)}  ${item.reason}`));
  return unchecked.length > 0 ? 2 : exitCodeOf(exit);
}

/** Serves on this process's stdio until the client has gone, or on a socket until a signal comes. */
async function serveOn(url: string, server: Server): Promise<Exit> {
  const { stdin: input, stdout: output, stderr: errors } = process;
  const events: Connection['events'] = new EventEmitter();
  // A client that has closed a pipe no longer wants what is written to it.
  for (const stream of [input, output, errors]) stream.on('error', () => {});
  // The client's last frame may have arrived together with the signal. A second signal ends the process at once.
  for (const name of PASSED_SIGNALS)
    process.once(name, () => setImmediate(() => events.emit('signal', 'SIGTERM')));
  if (url === STDIO) return server({ input, output, errors, events, transport: 'stdio' });
  return (await import('../../tapes/listen.ts')).listenUntilSignal(url, server, { errors, events });
}

function oneServerOf({ path, processes }: Recording, number: number): Recording {
  const servers = processes.filter(isServer);
  const chosen = servers[number - 1];
  const hint = `See what it holds with: codex-tape show ${path}`;
  if (!chosen) {
    throw new TapeError(
      'usage',
      `there is no server ${number}: the file holds ${count(servers.length, 'server')}`,
      { file: path, hint },
    );
  }
  if (!servers.some(({ entries }) => entries.some(({ kind }) => kind === 'client'))) {
    throw new TapeError(
      'bad-input',
      "it holds no frame of the client, so nothing says when to send the server's",
      { file: path, hint },
    );
  }
  return { path, processes: [chosen] };
}
