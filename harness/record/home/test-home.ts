import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_ACCOUNT, type Account } from '../../backend/account.ts';
import type { Backend } from '../../backend/server.ts';
import { mergeSettings, QUIET_SETTINGS, readSettings } from '../../codex/settings.ts';
import { fileError } from '../../files.ts';
import { ROUTING_KEYS } from '../../protocol/settings.ts';
import { isFolder } from '../../recording/find.ts';
import { isObject, valueAt, type JsonObject } from '../../wire/json.ts';
import { dottedSettings, Redirector } from '../redirect.ts';

/** Marks an `auth.json` as ours. Codex ignores the key, and drops it when it writes the file. */
const LENT_BY = 'lent_by_codex_tape';

/**
 * A `CODEX_HOME` that a test made. Codex runs in it, and our settings lie over its config as flags, so the
 * config file is never written. The one file that we add is a made-up login, and it is removed again.
 */
export class TestHome {
  readonly path: string;
  readonly placeholder: string;
  readonly account: Account;
  readonly #isolation: JsonObject;
  readonly #mark = randomUUID();
  #config: JsonObject;

  constructor(
    path: string,
    placeholder: string,
    account: Account | undefined,
    { backend, isolation }: { backend: Backend; isolation: JsonObject },
  ) {
    this.path = path;
    this.placeholder = placeholder;
    this.#isolation = isolation;
    this.#config = readTestConfig(path);
    // A test that brings its own model expects no login that it did not ask for.
    const redirector = new Redirector(backend.urls, { keepsMocks: true });
    redirector.value('', this.#config);
    this.account = account ?? (redirector.keptMock ? { type: 'none' } : DEFAULT_ACCOUNT);
    this.#lendLogin(backend.accounts.login(this.account));
  }

  /** Its config as it is now, or as it last was if the test has removed the folder. */
  get config(): JsonObject {
    if (existsSync(this.path)) this.#config = readTestConfig(this.path);
    return this.#config;
  }

  /** The settings that have to lie over its config as it is now. */
  overrides(redirector: Redirector): JsonObject {
    const { config } = this;
    // The variables that `env_key` names are passed on instead, since a mock may check them.
    const redirected = changedPart(config, redirector.value('', config), ROUTING_KEYS.providerKey);
    return mergeSettings(missingPart(this.#isolation, config), QUIET_SETTINGS, redirected);
  }

  /** The variables from which its providers take their keys. */
  keyVariables(): string[] {
    return dottedSettings(this.config).flatMap(([name, value]) =>
      ROUTING_KEYS.providerKey.test(name) && typeof value === 'string' ? value : [],
    );
  }

  takeLoginBack(): void {
    if (holds(this.#loginFile(), this.#mark)) rmSync(this.#loginFile(), { force: true });
  }

  /** A login that the test wrote stays. One that another run lent, and has not taken back, is replaced. */
  #lendLogin(login: JsonObject | undefined): void {
    const file = this.#loginFile();
    if (!isFolder(this.path) || (existsSync(file) && !isLentLogin(file))) return;
    try {
      rmSync(file, { force: true });
      if (login) writeFileSync(file, JSON.stringify({ ...login, [LENT_BY]: this.#mark }), { mode: 0o600 });
    } catch (error) {
      throw fileError(file, 'write', error);
    }
  }

  #loginFile(): string {
    return join(this.path, 'auth.json');
  }
}

export function isLentLogin(file: string): boolean {
  return holds(file, LENT_BY);
}

function holds(file: string, text: string): boolean {
  return existsSync(file) && !isFolder(file) && readFileSync(file).includes(text);
}

/** A folder that a test removes and makes again under the same name is another home. */
export function identityOf(path: string): string {
  if (!existsSync(path)) return path;
  const { dev, ino, birthtimeMs } = statSync(path);
  return `${dev} ${ino} ${birthtimeMs}`;
}

/** A config that cannot be read is for Codex to report, as it would to the test without us. */
export function readTestConfig(home: string): JsonObject {
  try {
    return readSettings(home);
  } catch {
    return {};
  }
}

/** The settings for which `config` has no value of its own. */
function missingPart(settings: JsonObject, config: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(settings).flatMap(([key, value]) => {
      const own = config[key];
      if (isObject(value) && isObject(own)) return [[key, missingPart(value, own)]];
      return own === undefined ? [[key, value]] : [];
    }),
  );
}

/** The settings of `after` that differ from `before`, but for those whose dotted name fits `except`. */
function changedPart(before: JsonObject, after: JsonObject, except: RegExp, prefix = ''): JsonObject {
  return Object.fromEntries(
    Object.entries(after).flatMap(([key, value]) => {
      const old = valueAt(before, key);
      if (old === value || except.test(prefix + key)) return [];
      return [
        [key, isObject(old) && isObject(value) ? changedPart(old, value, except, `${prefix}${key}.`) : value],
      ];
    }),
  );
}
