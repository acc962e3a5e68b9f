import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../codex/launch.ts';
import { userCodexHomes, userHomes } from '../../codex/user-home.ts';
import { isWithin, realPath } from '../../files.ts';
import { STATE_FOLDER_KEYS } from '../../protocol/settings.ts';
import { isFolder } from '../../recording/find.ts';
import { stringAt } from '../../wire/json.ts';
import { isLentLogin, readTestConfig } from './test-home.ts';

/** Tells a `CODEX_HOME` that a test made from one that is, or may be, the user's real one. */
export class HomeOwners {
  readonly #real = realHomes();
  readonly #workspace: string | undefined;

  constructor(workspace: string | undefined) {
    this.#workspace = workspace;
  }

  /** Whether this is the user's own Codex home under any name: through a link, a mount or another spelling. */
  isUsers(path: string): boolean {
    return this.#real.some((real) => isWithin(real, realPath(path)) || isSameFile(real, path));
  }

  /** Why Codex should not run in this folder, or `undefined` if a test made it. */
  doubtAbout(named: string, clientEnv: Environment): string | undefined {
    const path = realPath(named);
    if (this.#real.some((real) => isWithin(path, real))) return 'your own Codex home lies inside it';
    const shared = this.#sharedPart(path);
    if (shared !== undefined) return `its ${shared} leads into your own Codex home`;
    if (mayBeRealLogin(join(path, 'auth.json'), clientEnv)) return 'it holds a login that may be a real one';
    if (setsProxy(join(path, '.env'))) return 'its .env sets a proxy, which would lead past the egress trap';
    if (isTemporary(path, clientEnv) || !existsSync(path) || isNew(path)) return undefined;
    if (this.#workspace !== undefined && isWithin(realPath(this.#workspace), path)) return undefined;
    return 'it is older than this run, and lies neither in the project nor in the temporary folder';
  }

  /** A file or a config key through which Codex would write into the user's own home. */
  #sharedPart(path: string): string | undefined {
    if (!isFolder(path)) return undefined;
    const config = readTestConfig(path);
    const isShared = (name: string) =>
      this.isUsers(join(path, name)) ||
      this.#real.some((real) => isSameFile(join(real, name), join(path, name)));
    return (
      readdirSync(path).find(isShared) ??
      STATE_FOLDER_KEYS.find((key) => this.isUsers(resolve(path, stringAt(config, key) ?? '.')))
    );
  }
}

/** Our own `CODEX_HOME` is the user's, unless a test has made it and set the variable before it opened a tape. */
function realHomes(): string[] {
  const [named, ...usual] = userCodexHomes() as [string, ...string[]];
  return (existsSync(named) && isNew(named) ? usual : [named, ...usual]).map(realPath);
}

/** A login from before the run, unless the temporary folder holds its only name. Codex writes through links. */
function mayBeRealLogin(file: string, clientEnv: Environment): boolean {
  if (!existsSync(file) || isNew(file) || isLentLogin(file)) return false;
  return statSync(file).nlink > 1 || !isTemporary(realPath(file), clientEnv);
}

/** Codex lays the variables of its home's `.env` over those that it is given. */
function setsProxy(file: string): boolean {
  return (
    existsSync(file) && !isFolder(file) && /^\s*(export\s+)?\w+_proxy\s*=/im.test(readFileSync(file, 'utf8'))
  );
}

/** Where the user's home itself lies in the temporary folder, as in some containers, it is no temporary place. */
function isTemporary(path: string, clientEnv: Environment): boolean {
  const homes = userHomes()
    .map(realPath)
    .filter((home) => isWithin(home, path));
  return [tmpdir(), clientEnv.TMPDIR || '/tmp', '/tmp', '/var/tmp']
    .map(realPath)
    .some((folder) => isWithin(folder, path) && !homes.some((home) => isWithin(folder, home)));
}

/** Whether it was made during this run. `openTape` says when its tests began, since it starts us later. */
function isNew(path: string): boolean {
  return statSync(path).birthtimeMs >= (Number(process.env.CODEX_TAPE_TESTS_BEGAN) || performance.timeOrigin);
}

function isSameFile(one: string, other: string): boolean {
  if (!existsSync(one) || !existsSync(other)) return false;
  const [a, b] = [statSync(one, { bigint: true }), statSync(other, { bigint: true })];
  return a.dev === b.dev && a.ino === b.ino;
}
