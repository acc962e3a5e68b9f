import { parseInvocation } from '../../protocol/command-line.ts';
import { roleOf } from '../../protocol/roles.ts';
import type { RecordedProcess } from '../../recording/format.ts';
import type { Player } from '../../replay/play/player.ts';
import type { Frame } from '../../wire/frame.ts';

/** Makes a player for a recorded process, for one launch. */
export type NewPlayer = (process: RecordedProcess) => Player;

/** The method under which config rules address the command line. */
export const COMMAND_LINE = 'codex';

export function argumentsOf({ meta }: RecordedProcess): string[] {
  return meta.cmd?.slice(1) ?? ['app-server'];
}

/** A command line in the form of a frame, so that the matcher can compare it. */
export function commandFrame(args: string[]): Frame {
  return { cmd: ['codex', ...parseInvocation(args).args] };
}

/** Whether a recorded process held a conversation, and was not just run for its output. */
export function isServer(process: RecordedProcess): boolean {
  return (
    parseInvocation(argumentsOf(process)).serves || process.entries.some(({ kind }) => kind === 'client')
  );
}

/** Whether a server's client got no further than the handshake, as when it gave up on a slow start. */
export function isIdle({ entries }: RecordedProcess): boolean {
  return entries.every((entry) => {
    const role = entry.kind === 'client' ? roleOf(entry.frame.method) : 'handshake';
    return role === 'handshake' || role === 'confirms-handshake';
  });
}
