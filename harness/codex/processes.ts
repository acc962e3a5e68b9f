import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { sep } from 'node:path';
import { endJob } from './windows-jobs.ts';

/**
 * Kills every process that has a variable, such as `HOME`, or its working directory in `root`. Codex starts
 * commands in sessions of their own and orphans them when it is killed, so no process tree or group finds them.
 * On Windows it ends the job that is named after `root`.
 */
export function killProcessesIn(root: string): void {
  if (process.platform === 'win32') return endJob(root);
  const killed = new Set<number>();
  // A process may fork while we look, so look again until nothing new turns up.
  for (let before = -1; killed.size > before;) {
    before = killed.size;
    for (const pid of processesIn(root + sep)) {
      if (pid !== process.pid && kill(pid)) killed.add(pid);
    }
  }
}

function kill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

function processesIn(prefix: string): number[] {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('ps', ['-AEww', '-o', 'pid=,command='], {
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    return stdout
      .split('\n')
      .filter((line) => line.includes(`=${prefix}`))
      .map((line) => Number.parseInt(line));
  }
  // The /proc of another PID namespace lists numbers that mean other processes here.
  if (!existsSync('/proc/self') || readlinkSync('/proc/self') !== String(process.pid)) return [];
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return (
          pid > 0 &&
          (readFileSync(`/proc/${pid}/environ`).includes(`=${prefix}`) ||
            readlinkSync(`/proc/${pid}/cwd`).startsWith(prefix))
        );
      } catch {
        return false; // It has ended, or it is another user's.
      }
    });
}
