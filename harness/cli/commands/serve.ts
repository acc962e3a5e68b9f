import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { TapeError } from '../../errors.ts';
import type { Finding } from '../../findings.ts';
import { STDIO } from '../../protocol/command-line.ts';
import { readRecording } from '../../recording/read.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { WORKSPACE } from '../../protocol/placeholders.ts';
import type { Binding } from '../../replay/match/live-values.ts';
import type { Server } from '../../replay/connection.ts';
import { faultNamed, whyNotStruck } from '../../replay/faults/catalog.ts';
import { createReplay, isServer, type ReplayOptions } from '../../replay/replay.ts';
import { serveOn } from '../../replay/transport.ts';
import { formatFinding } from '../../report/text.ts';
import { count } from '../../report/wording.ts';
import { say } from '../print.ts';
import { parseCount, withFaultOption, withReplayOptions } from '../replay-options.ts';
import { stopSignal } from '../stop-signal.ts';

interface Options extends ReplayOptions {
  listen: string;
  process: number;
}

export function define(command: Command): void {
  command
    .description('Be the server of a recording.')
    .argument('<file>', 'a recording, or the name of a shipped one')
    .option('--listen <url>', 'stdio://, ws://HOST:PORT or unix://PATH', STDIO)
    .option('--process <number>', 'which server to play, in a file that holds several', parseCount, 1);
  withFaultOption(withReplayOptions(command))
    .addHelpText(
      'after',
      '\nExample:\n  codex-tape serve 02-approvals-and-tools --listen ws://127.0.0.1:4500',
    )
    .action(async (file: string, options: Options) => process.exit(await serve(file, options)));
}

async function serve(file: string, options: Options): Promise<number> {
  const recording = readRecording(locateRecording(file));
  const servers = recording.processes.filter(isServer);
  const chosen = servers[options.process - 1];
  if (!chosen) {
    throw new TapeError(
      'usage',
      `there is no server ${options.process}: the file holds ${count(servers.length, 'server')}`,
      {
        file: recording.path,
        hint: `See what it holds with: codex-tape show ${file}`,
      },
    );
  }
  const replay = createReplay(recording, options, await loadConfig(), [chosen]);
  const { fault, applyFiles } = replay.settings;
  const cwd = process.cwd();
  // Where a server happens to be started says nothing about its client, unless files are to be made there.
  const folders: Binding[] = applyFiles ? [[chosen.meta.cwd ?? WORKSPACE, cwd]] : [];
  let [failed, struck] = [false, false];

  const play: Server = async (connection) => {
    const player = replay.player(chosen, folders);
    let excused = false;
    const onFinding = (finding: Finding) => {
      say(formatFinding(finding));
      failed = excused = true;
    };
    const onFault = () => {
      struck = true;
      excused ||= faultNamed(fault!.name).expect === 'end';
    };
    const code = await replay.play([player], connection, cwd, { onFinding, onFault });
    if (player.awaited && !excused)
      onFinding(replay.describe({ rule: 'never-sent', awaited: player.awaited.message }));
    return code;
  };

  const code = await serveOn(options.listen, play, stopSignal().signal);
  if (failed) return 1;
  if (!fault || struck) return code;
  say(`${recording.path}:${fault.line}  ${whyNotStruck(fault.name)}`);
  return 2;
}
