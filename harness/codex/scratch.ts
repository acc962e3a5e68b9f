import { existsSync, mkdtempSync, realpathSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onExit } from 'signal-exit';
import { TapeError } from '../errors.ts';
import { fileError, makeFolder } from '../files.ts';
import { markInUse, removeAbandoned, removeScratch, SCRATCH_PREFIX, startWatchdog } from './clean-up.ts';
import { killProcessesIn } from './processes.ts';

/** A private folder that goes away with every process that lives in it, however this process ends. */
export interface Scratch {
  root: string;
  /** Makes a folder inside it. */
  folder(name: string): string;
  remove(): void;
}

const SIGNAL_DELIVERY_MS = 50;
const ROOM_BYTES = 8 * 1024 ** 2;
const searched = new Set<string>();

export function createScratch(parent = tmpdir()): Scratch {
  makeFolder(parent);
  let root: string;
  try {
    root = realpathSync(mkdtempSync(join(parent, SCRATCH_PREFIX)));
  } catch (error) {
    throw fileError(parent, 'write', error);
  }
  const [watchdog, mark] = [startWatchdog(root), markInUse(root)];
  const destroy = () => {
    // Searching the processes takes time, and without a home no Codex has run here.
    if (existsSync(join(root, 'home'))) killProcessesIn(root);
    removeScratch(root);
    mark.close();
    watchdog.kill('SIGKILL');
  };
  const forget = onExit(destroy);
  if (!searched.has(parent)) void removeAbandoned(root);
  searched.add(parent);
  return {
    root,
    folder(name) {
      makeFolder(join(root, name), 0o700);
      return join(root, name);
    },
    remove() {
      destroy();
      // A signal that came meanwhile is delivered later, and only while its handler is still there.
      setTimeout(forget, SIGNAL_DELIVERY_MS).unref();
    },
  };
}

/** Codex needs a few megabytes, and without them fails in ways that would pass for drift. */
export function assertRoom({ root }: Scratch): void {
  const { bavail, bsize } = statfsSync(root);
  if (bavail * bsize >= ROOM_BYTES) return;
  throw new TapeError('io', 'the disk is too full to run Codex here', {
    file: dirname(root),
    hint: 'Free some space, or set TMPDIR to another disk.',
  });
}
