import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ScriptedModel } from '../backend/model.ts';
import type { Script } from '../backend/script.ts';
import { startBackend, type Backend } from '../backend/server.ts';
import { startTrap, type Trap } from '../backend/trap.ts';
import { isolatedEnvironment, proxyEnvironment, type Environment } from '../codex/launch.ts';
import type { Release } from '../codex/release.ts';
import { temporaryFolderOutsideRepositories } from '../codex/repository.ts';
import { assertRoom, createScratch, type Scratch } from '../codex/scratch.ts';
import { isolationSettings, mergeSettings, QUIET_SETTINGS, writeSettings } from '../codex/settings.ts';
import { distrustProject } from '../codex/trust.ts';
import type { RedactRule } from '../config/config.ts';
import type { Finding } from '../findings.ts';
import { mapArgumentSettings, mapFrameSettings } from '../protocol/settings.ts';
import { FORMAT, type Meta, type Note, type Recording } from '../recording/format.ts';
import { HOME, TEMP, WORKSPACE } from '../protocol/placeholders.ts';
import { Redactor } from '../redact/redactor.ts';
import type { Frame } from '../wire/frame.ts';
import { stringAt, type JsonObject } from '../wire/json.ts';
import { Capture } from './capture.ts';
import { copyHome, writeFiles, writeLogin, type Account, type Files } from './home.ts';
import { assertKeepsLogin, networkEnvironment, refuseLoginChange, userLogin } from './live.ts';
import { lostAllOutput } from './lost-output.ts';
import { CodexProcess, type Verdict } from './process.ts';
import { PROVIDER_KEY, Redirector } from './redirect.ts';
import { renumber } from './renumber.ts';
import { recordFinding } from './rules.ts';
import { unservedTurns } from './unserved.ts';

export interface StageOptions {
  release: Release;
  script?: Script;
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
  /** The client's environment. It never reaches Codex, but its secrets are hidden wherever they show. */
  clientEnv?: Record<string, string>;
}

export interface HomeSetup {
  /** Default: `chatgpt`. */
  account?: Account;
  /** Keys for `config.toml`. */
  config?: JsonObject;
  /** Further files in `CODEX_HOME`. */
  homeFiles?: Files;
  /** Makes it `~/.codex` inside the stage, where Codex looks when `CODEX_HOME` is not set. */
  defaultHome?: boolean;
}

export interface SpawnOptions {
  args: string[];
  /** From `createHome`. */
  codexHome: string;
  /** Default: the workspace. */
  cwd?: string;
  /** Variables on top of the allow list. */
  env?: Environment;
  meta?: Meta;
}

/** Sets up everything around real Codex. Close it in a `finally`. */
export async function openStage(options: StageOptions): Promise<Stage> {
  const model = new ScriptedModel(options.script);
  const scratch = createScratch(temporaryFolderOutsideRepositories());
  const [backend, trap] = await Promise.all([startBackend(model), startTrap()]);
  return new Stage(options, { model, scratch, backend, trap });
}

interface Parts {
  model: ScriptedModel;
  scratch: Scratch;
  backend: Backend;
  trap: Trap;
}

/** Temporary homes, the scripted backend and the egress trap, with the Codex processes that run in them. */
export class Stage {
  readonly model: ScriptedModel;
  readonly workspace: string;
  readonly #options: StageOptions;
  readonly #parts: Parts;
  readonly #redirector: Redirector;
  readonly #placeholders: Record<string, string>;
  readonly #runs: { process: CodexProcess; capture: Capture }[] = [];
  #homes = 0;

  constructor(options: StageOptions, parts: Parts) {
    const { scratch } = parts;
    this.#options = options;
    this.#parts = parts;
    this.#redirector = new Redirector(parts.backend.urls);
    this.model = parts.model;
    this.workspace = options.workspace ?? scratch.folder('workspace');
    this.#placeholders = {
      [this.workspace]: WORKSPACE,
      [scratch.folder('home')]: HOME,
      [scratch.folder('tmp')]: TEMP,
      [scratch.root]: '/stage',
    };
  }

  /** Makes a fresh `CODEX_HOME` and returns its path. */
  async createHome({
    account = 'chatgpt',
    config = {},
    homeFiles = {},
    defaultHome,
  }: HomeSetup = {}): Promise<string> {
    const { release, live, home: template } = this.#options;
    assertRoom(this.#parts.scratch);
    const name = this.#homes++ === 0 ? 'codex-home' : `codex-home-${this.#homes}`;
    const codexHome = this.#parts.scratch.folder(defaultHome ? 'home/.codex' : name);
    this.alias(codexHome, defaultHome ? `${HOME}/.codex` : `/${name}`);

    const copied = template === undefined ? {} : await copyHome(template, codexHome);
    // Inside the stage, no folder further up is a part of the workspace's project.
    const roots = this.#options.workspace === undefined ? { project_root_markers: [] } : {};
    const layers = live
      ? [copied, QUIET_SETTINGS, roots, config]
      : [
          this.#redirector.value('', copied),
          await isolationSettings(release, this.#parts.backend.urls),
          roots,
          this.#redirector.value('', config),
        ];
    this.#redirector.keys.length = 0;
    writeSettings(codexHome, mergeSettings(...layers));
    writeFiles(codexHome, homeFiles);
    if (live && account !== 'none') symlinkSync(userLogin(), join(codexHome, 'auth.json'));
    else writeLogin(codexHome, account);
    return codexHome;
  }

  /** Starts real Codex. Under `live`, it throws for a subcommand that would change the login. */
  spawn({ args, codexHome, cwd = this.workspace, env = {}, meta }: SpawnOptions): CodexProcess {
    const { release, live, home } = this.#options;
    if (live) assertKeepsLogin(args);
    this.#distrust(codexHome, cwd);

    const extra = Object.entries({ CODEX_HOME: codexHome, ...env }).filter(
      ([, value]) => value !== undefined,
    );
    const capture = new Capture({
      cmd: ['codex', ...args],
      env_extra: Object.fromEntries(extra),
      cwd,
      format: FORMAT,
      codex: release.version,
      platform: process.platform,
      ...(live && { live }),
      ...(home !== undefined && { home: true }),
      ...meta,
    });
    const redirected = live
      ? args
      : mapArgumentSettings(args, (setting) => this.#redirector.argument(setting));
    const note = this.#redirectNote();
    if (note) capture.note(note);

    const child = new CodexProcess({
      binary: release.binary,
      args: redirected,
      cwd,
      env: { ...this.#environment(), ...Object.fromEntries(extra) },
      capture,
      inspect: (frame) => this.#inspect(frame, codexHome, cwd),
    });
    this.#runs.push({ process: child, capture });
    return child;
  }

  /** Gives a path of this machine the name that it will have in the recording. */
  alias(path: string, placeholder: string): void {
    this.#placeholders[path] = placeholder;
  }

  /** Adds a note to the newest process. */
  note(note: Note): void {
    this.#runs.at(-1)?.capture.note(note);
  }

  /** Stops every process, and returns all their traffic redacted and renumbered. */
  async finish(): Promise<Take> {
    await this.#stopAll();
    assertRoom(this.#parts.scratch);
    const { live, home, redact: rules, clientEnv: env } = this.#options;
    const { backend, trap, model } = this.#parts;
    const raw = { path: '', processes: this.#runs.map(({ capture }) => capture.toProcess()) };
    const redactor = new Redactor({
      paths: this.#placeholders,
      rules,
      env,
      reduce: live || home !== undefined,
    });
    return {
      recording: renumber(redactor.recording(raw)),
      egress: [...trap.attempts].map((host) =>
        recordFinding('egress', { message: `Codex tried to reach ${host}` }),
      ),
      unscripted: model.unscripted.map((prompt) => redactor.text(prompt)),
      unserved: live ? [] : unservedTurns(raw, backend).map((prompt) => redactor.text(prompt)),
      lostOutput: lostAllOutput(raw, model.requests),
      redact: (text) => redactor.text(text),
    };
  }

  /** Leaves no process and no folder behind. */
  async close(): Promise<void> {
    await this.#stopAll();
    this.#parts.scratch.remove();
    this.#parts.trap.close();
    this.#parts.backend.close();
  }

  async #stopAll(): Promise<void> {
    await Promise.all(this.#runs.map((run) => run.process.stop()));
  }

  #environment(): Environment {
    const { release, live, allowHosts } = this.#options;
    const { scratch, trap, backend } = this.#parts;
    const isolated = isolatedEnvironment(release.binary, scratch);
    if (live) return { ...isolated, ...networkEnvironment() };
    return {
      ...isolated,
      ...proxyEnvironment(trap.origin, allowHosts),
      ...PROVIDER_KEY,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${backend.origin}/oauth/token`,
      CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${backend.origin}/oauth/revoke`,
    };
  }

  #inspect(frame: Frame, codexHome: string, cwd: string): Verdict {
    const threadCwd = stringAt(frame, 'params', 'cwd');
    if (threadCwd !== undefined) this.#distrust(codexHome, resolve(cwd, threadCwd));
    if (this.#options.live) {
      const answer = refuseLoginChange(frame);
      return answer ? { answer } : { forward: frame };
    }
    const redirected = mapFrameSettings(frame, (key, value) => this.#redirector.value(key, value));
    const note = this.#redirectNote();
    return { forward: note ? redirected : frame, note };
  }

  #redirectNote(): Note | undefined {
    const redirected = this.#redirector.keys.splice(0);
    return redirected.length > 0 ? { redirected } : undefined;
  }

  #distrust(codexHome: string, cwd: string): void {
    if (!this.#options.trustProject && !cwd.startsWith(this.#parts.scratch.root))
      distrustProject(codexHome, cwd);
  }
}

/** What came of a stage. All of it is redacted. */
export interface Take {
  recording: Recording;
  /** One finding for each host that Codex tried to reach. */
  egress: Finding[];
  /** The prompts that no reply of the script fitted. */
  unscripted: string[];
  /** The prompts of turns that ended without asking our backend. */
  unserved: string[];
  /** Codex lost the race for its commands' output, so the run is worth repeating. */
  lostOutput: boolean;
  /** Hides the same values in a further text, such as an error message. */
  redact: (text: string) => string;
}
