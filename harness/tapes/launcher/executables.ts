import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rm, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { cachePath } from '../../codex/cache-path.ts';
import { createScratch, type Scratch } from '../../codex/scratch.ts';
import { TapeError } from '../../errors.ts';
import { packagePath } from '../../files.ts';
import { quote } from '../../wire/shell.ts';
import { socketIn } from './address.ts';
import { acceptFifoLinks } from './fifo-links.ts';
import { Launcher } from './launcher.ts';
import type { Link } from './link.ts';
import { hookLoginShells } from './login-shells.ts';
import { EXEC_NODE, LAUNCHES, shellScript } from './shell-script.ts';
import { acceptSocketLinks } from './socket-links.ts';
import { addExecutable, hookNode, removeExecutable } from './windows/stand-in.ts';

/** An executable named `codex` that leads to the tape server. */
export interface StandIn {
  path: string;
  /** The variables that make a client find it. */
  env: Record<string, string>;
  /** What a launcher in Node form needs to reach the server. */
  address: { socket: string; executable: number };
  remove(): void;
}

const IS_WINDOWS = process.platform === 'win32';
/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_PARENT = 64;

/** Makes stand-ins in a private folder, and hands each of their launches to the one who asked for it. */
export class Executables {
  readonly #scratch: Scratch;
  readonly #socket: string;
  readonly #listeners: { close(): void }[];
  readonly #shellVariables: Record<string, string>;
  /** What `sh` does with an executable. */
  readonly #shellCommand: string;
  readonly #program = JSON.stringify(packagePath('dist/launcher.cjs'));
  readonly #handlers = new Map<number, (launcher: Launcher) => void>();
  #count = 0;

  constructor() {
    const programs = shellPrograms();
    this.#scratch = runnableScratch(programs ? `exec ${programs.mkfifo} ${LAUNCHES}` : '');
    const { root } = this.#scratch;
    const onLink = (link: Link) => {
      const handle = this.#handlers.get(link.request.executable);
      if (handle) handle(new Launcher(link, root));
      else link.close();
    };
    this.#socket = socketIn(root);
    this.#listeners = [acceptSocketLinks(this.#socket, onLink)];
    this.#shellVariables = IS_WINDOWS ? hookNode() : hookLoginShells(root);
    this.#shellCommand = programs ? `. ${quote(join(root, 'launcher.sh'))}` : EXEC_NODE;
    writeFileSync(join(root, 'package.json'), '{"type":"commonjs"}\n');
    if (!programs) return;
    writeFileSync(join(root, 'launcher.sh'), shellScript(root, programs));
    this.#listeners.push(acceptFifoLinks(root, onLink));
  }

  /** The executable carries all that it needs, because clients clear the environment. */
  add(onLaunch: (launcher: Launcher) => void): StandIn {
    const address = { socket: this.#socket, executable: ++this.#count };
    const bin = join(this.#scratch.root, `bin-${address.executable}`);
    const script = join(bin, 'codex');
    // The second line is a command to sh and a comment to Node, so that `node PATH` works as well.
    const lines = [
      '#!/bin/sh',
      `':' //; codex_tape_executable=${address.executable}; ${this.#shellCommand}`,
      `require(${this.#program}).main(${JSON.stringify(address)}, ${JSON.stringify(process.execPath)});`,
    ];
    mkdirSync(bin);
    writeFileSync(script, `${lines.join('\n')}\n`, { mode: 0o700 });
    const path = IS_WINDOWS ? addExecutable(script) : script;
    this.#handlers.set(address.executable, onLaunch);

    const { PATH } = process.env;
    return {
      path,
      address,
      env: { PATH: PATH ? bin + delimiter + PATH : bin, CODEX_TAPE_BIN: path, ...this.#shellVariables },
      remove: () => {
        this.#handlers.delete(address.executable);
        if (IS_WINDOWS) removeExecutable(path);
        rmSync(script, { force: true });
        // Removing a folder takes a millisecond, for which no test should wait. If it fails, `close` does it.
        rm(bin, { recursive: true }, () => {});
      },
    };
  }

  /** A private folder that goes away with the stand-ins. */
  get folder(): string {
    return this.#scratch.root;
  }

  close(): void {
    for (const listener of this.#listeners) listener.close();
    this.#scratch.remove();
  }
}

/** The launcher in shell form needs these two, and Linux's /proc. */
function shellPrograms(): { cat: string; mkfifo: string } | undefined {
  if (process.platform !== 'linux') return undefined;
  const [cat, mkfifo] = ['cat', 'mkfifo'].map((name) =>
    [`/usr/bin/${name}`, `/bin/${name}`].find(existsSync),
  );
  return cat && mkfifo ? { cat, mkfifo } : undefined;
}

/**
 * A scratch folder in which a script with this command has just run. A search of PATH passes over a stand-in
 * that cannot be run, as on a `noexec` mount, and goes on to the user's real Codex.
 */
function runnableScratch(command: string): Scratch {
  if (IS_WINDOWS) return createScratch();
  const parents = [() => tmpdir(), () => '/tmp', () => cachePath('run')];
  for (const parentOf of parents) {
    const parent = parentOf();
    if (Buffer.byteLength(parent) > LONGEST_PARENT || /[:\n]/.test(parent)) continue;
    const scratch = createScratch(parent);
    const script = join(scratch.root, 'set-up');
    writeFileSync(script, `#!/bin/sh\n${command}\n`, { mode: 0o700 });
    if (spawnSync(script, { cwd: scratch.root, stdio: 'ignore' }).status === 0) return scratch;
    scratch.remove();
  }
  throw new TapeError('io', 'the stand-in for codex cannot be run from the temporary folder or the cache', {
    file: tmpdir(),
    hint: 'Set TMPDIR to a folder with a short path that is not mounted noexec.',
  });
}
