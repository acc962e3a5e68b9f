import { existsSync } from 'node:fs';
import { messageOf } from '../errors.ts';
import { parseInvocation } from '../protocol/command-line.ts';
import { readRecording } from '../recording/read.ts';
import type { Server } from '../replay/connection.ts';
import { Replay } from '../replay/replay.ts';
import { serveOn } from '../replay/transport.ts';
import { dispatch } from '../tapes/dispatch.ts';
import type { StandInSettings } from '../tapes/install.ts';
import { fileJournal, type Journal } from '../tapes/journal.ts';
import { relay } from '../tapes/relay.ts';
import { printError } from './print.ts';
import { stopSignal } from './stop-signal.ts';

const ORPHAN_CHECK_MS = 250;

/** The program behind the executable named `codex`. */
export async function main(settings: StandInSettings): Promise<never> {
  process.env.HOME ??= settings.home;
  process.env.TMPDIR ??= settings.temporary;
  const stopping = stopSignal();
  // Under a detached broker nobody closes our input, so the end of the test is the end of its folder.
  setInterval(() => existsSync(settings.folder) || stopping.abort('SIGTERM'), ORPHAN_CHECK_MS).unref();

  let journal: Journal | undefined;
  try {
    const { listen, args } = parseInvocation(process.argv.slice(2));
    const cwd = process.cwd();
    let serve: Server;
    if (settings.kind === 'record') {
      serve = (connection) => relay(settings.socket, { args, cwd, env: process.env }, connection);
    } else {
      const opened = (journal = fileJournal(settings.folder));
      const replay = new Replay({ ...readRecording(settings.file), path: settings.name }, settings.settings);
      serve = (connection) => dispatch(replay, { args, cwd, project: settings.project }, connection, opened);
    }
    const code = await serveOn(listen, serve, stopping.signal);
    // Codex leaves with 0 on SIGTERM, and dies of the other signals.
    if (stopping.signal.aborted && stopping.signal.reason !== 'SIGTERM')
      process.kill(process.pid, stopping.signal.reason as string);
    process.exit(code);
  } catch (error) {
    journal?.add({ type: 'error', message: `the stand-in could not run: ${messageOf(error)}` });
    await printError(error);
    process.exit(2);
  }
}
