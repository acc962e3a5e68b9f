import type { Account } from '../backend/account.ts';
import type { Script } from '../backend/script.ts';
import type { Environment } from '../codex/launch.ts';
import type { Release } from '../codex/release.ts';
import type { RedactRule } from '../config/config.ts';
import type { Meta } from '../recording/format.ts';
import type { JsonObject } from '../wire/json.ts';
import type { Files } from './home/write-files.ts';

export interface StageOptions {
  release: Release;
  script?: Script;
  /** The made-up account of every home that names no other. Default: ChatGPT Plus. */
  account?: Account;
  /** The default of `HomeSetup.retries`. Recordings of 0.1.0 were made with `false`. */
  retries?: boolean;
  /** The folder that recordings call `/workspace`. By default a fresh, empty one. */
  workspace?: string;
  /** Uses the user's own login and the real model. */
  live?: boolean;
  /** An existing Codex home, whose config and skills every home starts from. */
  home?: string;
  /** Lets Codex load the `.codex/` of a project outside the stage. */
  trustProject?: boolean;
  /** Hosts that Codex may reach past the trap. */
  allowHosts?: string[];
  redact?: RedactRule[];
}

/** What a fresh `CODEX_HOME` holds. */
export interface HomeSetup {
  /**
   * The made-up account, or only its type. `linked` is `chatgpt` with an `auth.json` that is a link.
   * Default: `chatgpt`.
   */
  account?: Account | Account['type'] | 'linked';
  /** Keys for `config.toml`. */
  config?: JsonObject;
  /** With `false`, the provider is a custom one that gives up at the first failure. The built-in one retries. */
  retries?: boolean;
  /** Further files in `CODEX_HOME`. */
  homeFiles?: Files;
  /** Makes it `~/.codex` inside the stage, where Codex looks when `CODEX_HOME` is not set. */
  defaultHome?: boolean;
}

export interface SpawnOptions {
  args: string[];
  /** From `createHome`. By default the `CODEX_HOME` in `clientEnv` if a test made it, else the stage's own. */
  codexHome?: string;
  /** Default: the workspace. */
  cwd?: string;
  /** Variables for Codex, on top of the allow list. */
  env?: Environment;
  /** The environment in which the client launched `codex`. Codex does not inherit it, and its secrets are hidden. */
  clientEnv?: Environment;
  /** Runs this process on another release than the stage's. */
  release?: Release;
  meta?: Meta;
}
