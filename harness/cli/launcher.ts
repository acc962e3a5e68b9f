import type { StandIn } from '../tapes/launcher/executables.ts';
import { PASSED_SIGNALS } from '../tapes/launcher/link.ts';
import { relay } from '../tapes/launcher/relay.ts';

/** The launcher in Node form, which runs as `node PATH` and wherever the shell form cannot. */
export async function main({ socket: address, executable }: StandIn['address']): Promise<void> {
  const env = process.env as Record<string, string>;
  const request = { executable, args: process.argv.slice(2), cwd: process.cwd(), env };
  const { socket, exited, tell } = relay(address, request, process);
  for (const name of PASSED_SIGNALS) process.on(name, tell);

  const exit = await exited;
  if (exit.keepsStderrOpen) {
    const { spawn } = await import('node:child_process');
    spawn(process.execPath, ['-e', 'process.stdin.resume()'], { stdio: [socket, 'ignore', 'inherit'] });
  }
  if ('signal' in exit) process.removeAllListeners(exit.signal).kill(process.pid, exit.signal);
  process.exit('exit' in exit ? exit.exit : 1);
}
