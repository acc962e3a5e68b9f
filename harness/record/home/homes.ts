import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DEFAULT_ACCOUNT, type Account } from '../../backend/account.ts';
import type { Backend } from '../../backend/server.ts';
import type { Environment } from '../../codex/launch.ts';
import { assertRoom, type Scratch } from '../../codex/scratch.ts';
import {
  mergeSettings,
  providerWithoutRetries,
  QUIET_SETTINGS,
  readSettings,
  writeSettings,
} from '../../codex/settings.ts';
import { distrustSettings } from '../../codex/trust.ts';
import { readToml } from '../../config/parse.ts';
import { TapeError } from '../../errors.ts';
import { isWithin } from '../../files.ts';
import { CODEX_HOME, HOME } from '../../protocol/placeholders.ts';
import { STATE_FOLDER_KEYS } from '../../protocol/settings.ts';
import { isFolder } from '../../recording/find.ts';
import type { JsonObject } from '../../wire/json.ts';
import { makeLink } from '../link.ts';
import type { LiveLogin } from '../live/login.ts';
import type { HomeSetup, StageOptions } from '../options.ts';
import { Redirector } from '../redirect.ts';
import { HomeOwners } from './owners.ts';
import { identityOf, TestHome } from './test-home.ts';
import { writeFiles } from './write-files.ts';

/** A `CODEX_HOME` that Codex runs in. */
export interface Home {
  readonly path: string;
  /** What recordings call it. */
  readonly placeholder: string;
  /** The config that its author gave it, without our settings and redirects. */
  readonly config: JsonObject;
  readonly account: Account;
}

export interface HomeParts {
  scratch: Scratch;
  backend: Backend;
  /** The settings that keep Codex on loopback. */
  isolation: JsonObject;
  /** The config of the home that `--home` names. */
  template: JsonObject;
  liveLogin: LiveLogin | undefined;
}

/** The homes of one stage: those that it makes, and those that tests bring. */
export class Homes {
  readonly all: Home[] = [];
  /** Says of each `CODEX_HOME` that was replaced by a fresh one why it was. */
  readonly remarks: string[] = [];
  readonly #options: StageOptions;
  readonly #parts: HomeParts;
  readonly #owners: HomeOwners;
  /** By the folder that a client named and any doubt about it. The stage's own home has the empty key. */
  readonly #chosen = new Map<string, Home>();

  constructor(options: StageOptions, parts: HomeParts) {
    this.#options = options;
    this.#parts = parts;
    this.#owners = new HomeOwners(options.workspace);
  }

  create({
    account: wanted,
    config: own = {},
    retries = this.#options.retries ?? true,
    homeFiles = {},
    defaultHome,
  }: HomeSetup): Home {
    const { live, workspace, home: source } = this.#options;
    const { scratch, backend, isolation, template, liveLogin } = this.#parts;
    assertRoom(scratch);
    const placeholder = defaultHome ? `${HOME}/.codex` : this.#nextPlaceholder();
    const path = scratch.folder(defaultHome ? 'home/.codex' : placeholder.slice(1));

    // Links are followed, so that Codex cannot write through one to the original.
    if (source !== undefined && existsSync(join(source, 'skills')))
      cpSync(join(source, 'skills'), join(path, 'skills'), { recursive: true, dereference: true });

    // Inside the stage, no folder further up is a part of the workspace's project.
    const roots = workspace === undefined ? { project_root_markers: [] } : {};
    const redirector = new Redirector(backend.urls);
    const provider = retries ? {} : providerWithoutRetries(backend.urls);
    const layers = live
      ? [template, QUIET_SETTINGS, roots, own]
      : [redirector.value('', template), isolation, provider, roots, redirector.value('', own)];
    writeSettings(path, mergeSettings(...layers));
    writeFiles(path, homeFiles);

    const account = this.#accountOf(wanted);
    const login = backend.accounts.login(account);
    const file = join(path, 'auth.json');
    if (login) {
      if (wanted === 'linked') makeLink(`${path}-auth.json`, file);
      writeFileSync(file, JSON.stringify(liveLogin?.copy() ?? login), { mode: 0o600 });
    }
    return this.#add({ path, placeholder, config: mergeSettings(template, own), account });
  }

  /** The home of a client's launch. One that names the user's real home, or none, gets the stage's own. */
  forLaunch(clientEnv: Environment, cwd: string): Home {
    const named = clientEnv.CODEX_HOME ? resolve(cwd, clientEnv.CODEX_HOME) : undefined;
    if (named === undefined || this.#owners.isUsers(named)) return this.#once('', () => this.create({}));

    const { live, account } = this.#options;
    const doubt = live ? '--live uses your own login' : this.#owners.doubtAbout(named, clientEnv);
    // A folder that was in order at one launch may hold a link to a real login at the next.
    return this.#once(`${identityOf(named)} ${doubt}`, () => {
      if (doubt === undefined)
        return this.#add(new TestHome(named, this.#nextPlaceholder(), account, this.#parts));
      this.remarks.push(`Codex ran in a fresh home, and not in the CODEX_HOME ${named}, because ${doubt}.`);
      return this.create({});
    });
  }

  /** A scenario may set any variable, but not so that Codex would run in the user's own home. */
  assertNotUsers({ CODEX_HOME: named, HOME: home = '' }: Environment, cwd: string): void {
    const file = resolve(cwd, named || join(home, '.codex'));
    if (this.all.some(({ path }) => path === file) || !this.#owners.isUsers(file)) return;
    throw new TapeError('isolation', 'this is your own Codex home, so Codex is not run in it', {
      file,
      hint: 'To start from a copy of its config, use --home. To use its login, use --live.',
    });
  }

  /** The settings that keep Codex from loading the `.codex/` of the project at `cwd`, where there is one. */
  distrust(home: Home, cwd: string): JsonObject | undefined {
    if (this.#options.trustProject || isWithin(this.#parts.scratch.root, cwd)) return undefined;
    return distrustSettings(cwd, () => (home instanceof TestHome ? home.config : readSettings(home.path)));
  }

  close(): void {
    for (const home of this.all) if (home instanceof TestHome) home.takeLoginBack();
  }

  #once(key: string, make: () => Home): Home {
    const home = this.#chosen.get(key) ?? make();
    this.#chosen.set(key, home);
    return home;
  }

  #accountOf(wanted: HomeSetup['account']): Account {
    const usual = this.#options.account ?? DEFAULT_ACCOUNT;
    if (typeof wanted !== 'string') return wanted ?? usual;
    const type = wanted === 'linked' ? 'chatgpt' : wanted;
    return type === usual.type ? usual : { type };
  }

  #nextPlaceholder(): string {
    return this.all.length === 0 ? CODEX_HOME : `${CODEX_HOME}-${this.all.length + 1}`;
  }

  #add(home: Home): Home {
    this.all.push(home);
    return home;
  }
}

/** The config of an existing home, without the keys that would have Codex write into the user's real folders. */
export async function readTemplate(source: string | undefined): Promise<JsonObject> {
  if (source === undefined) return {};
  if (!isFolder(source)) {
    throw new TapeError('usage', 'this is not a folder', {
      file: source,
      hint: 'Give --home a Codex home, such as ~/.codex.',
    });
  }
  const file = join(source, 'config.toml');
  const config = existsSync(file) ? ((await readToml(file)).value as JsonObject) : {};
  return Object.fromEntries(Object.entries(config).filter(([key]) => !STATE_FOLDER_KEYS.includes(key)));
}
