import type { StandIn } from '../tapes/launcher/executables.ts';
import { PASSED_SIGNALS } from '../tapes/launcher/link.ts';
import { relay } from '../tapes/launcher/relay.ts';

const IS_WINDOWS = process.platform === 'win32';

/**
 * The launcher in Node form, which runs as `node PATH` and wherever the shell form cannot. It is given the path
 * of Node, because on Windows its own executable is `codex.exe`.
 */
export async function main({ socket: address, executable }: StandIn['address'], node: string): Promise<void> {
  const env = process.env as Record<string, string>;
  const request = { executable, args: process.argv.slice(2), cwd: process.cwd(), env };
  const { socket, exited, tell } = relay(address, request, process);
  for (const name of PASSED_SIGNALS) process.on(name, tell);

  const exit = await exited;
  if (exit.keepsStderrOpen) {
    const { spawn } = await import('node:child_process');
    spawn(node, ['-e', 'process.stdin.resume()'], {
      stdio: [socket, 'ignore', 'inherit'],
      detached: IS_WINDOWS,
    });
  }
  // Windows has no signals, and a process that is killed there exits with 1.
  if ('signal' in exit && !IS_WINDOWS) process.removeAllListeners(exit.signal).kill(process.pid, exit.signal);
  process.exit('exit' in exit ? exit.exit : 1);
}
