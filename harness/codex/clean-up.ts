import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { dirname, join, parse } from 'node:path';
import { codeOf } from '../errors.ts';
import { packagePath } from '../files.ts';
import { killProcessesIn } from './processes.ts';

export const SCRATCH_PREFIX = 'codex-tape-';

/** A container on a Mac shares folders with it but no sockets, so each system judges only its own. */
const MARK = `in-use.${process.platform}`;
/** A longer path is cut short in silence, and then names another file. */
const MAX_SOCKET_BYTES = 103;

export function removeScratch(root: string): void {
  rmSync(root, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
}

/** Removes the folder of a process that has died without doing so, and all that still runs in it. */
export function cleanUpAfterOwner(root: string): void {
  killProcessesIn(root);
  removeScratch(root);
}

/**
 * Starts a process that cleans up after this one if it gets SIGKILL. It waits for the end of its input, which
 * the system closes when we die. A shell does the waiting where there is one, since it costs far less than Node.
 */
export function startWatchdog(root: string): ChildProcess {
  const node = [process.execPath, packagePath('dist/watchdog.cjs'), root];
  const shell = process.platform === 'win32' ? [] : ['/bin/sh', '-c', 'read -r line; exec "$@"', 'sh'];
  const [program, ...args] = [...shell, ...node];
  // In a session of its own and with none of our variables, it is not found by whatever kills us and our children.
  const child = spawn(program!, args, {
    cwd: parse(root).root,
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  child.on('error', () => {}).unref();
  (child.stdin as Socket | null)?.unref();
  return child;
}

/**
 * Listens on a socket in the folder. That ends when this process does, and unlike a process id it can be tested
 * from any container that shares the folder. A folder that cannot have the socket is never taken for abandoned.
 */
export function markInUse(root: string): Server {
  const [draft, mark] = [join(root, 'new'), join(root, MARK)];
  const server = createServer((socket) => socket.destroy()).on('error', () => {});
  if (canBeSocket(mark)) server.listen({ path: draft, exclusive: true });
  // A socket refuses connections for a moment after it is made, so it gets its name only now.
  if (server.listening) renameSync(draft, mark);
  return server.unref();
}

/** Cleans up the folders beside `root` whose watchdog died with their owner, as when a container is stopped. */
export async function removeAbandoned(root: string): Promise<void> {
  const parent = dirname(root);
  const clean = async (folder: string) => {
    if (folder !== root && (await isAbandoned(folder))) cleanUpAfterOwner(folder);
  };
  try {
    const names = readdirSync(parent).filter((name) => name.startsWith(SCRATCH_PREFIX));
    await Promise.all(names.map((name) => clean(join(parent, name))));
  } catch {
    // What cannot be listed or removed is left to the system, and is no reason to fail this run.
  }
}

async function isAbandoned(folder: string): Promise<boolean> {
  const mark = join(folder, MARK);
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!canBeSocket(mark) || !stats?.isDirectory() || stats.uid !== process.getuid?.()) return false;
  const socket = connect(mark);
  try {
    await once(socket, 'connect');
    return false;
  } catch (error) {
    return codeOf(error) === 'ECONNREFUSED';
  } finally {
    socket.destroy();
  }
}

function canBeSocket(path: string): boolean {
  return process.platform !== 'win32' && Buffer.byteLength(path) <= MAX_SOCKET_BYTES;
}
