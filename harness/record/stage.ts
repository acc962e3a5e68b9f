import { resolve } from 'node:path';
import { ScriptedModel } from '../backend/model.ts';
import { FALLBACK_LOG, startBackend, type Backend } from '../backend/server.ts';
import { startTrap, type Trap } from '../backend/trap.ts';
import {
  isolatedEnvironment,
  proxyEnvironment,
  tokenEnvironment,
  type Environment,
} from '../codex/launch.ts';
import { temporaryFolderOutsideRepositories } from '../codex/repository.ts';
import { assertRoom, createScratch } from '../codex/scratch.ts';
import { isolationSettings } from '../codex/settings.ts';
import { TapeError } from '../errors.ts';
import { HOME, TEMP, WORKSPACE } from '../protocol/placeholders.ts';
import { FORMAT, type Note } from '../recording/format.ts';
import { stringAt } from '../wire/json.ts';
import { Capture } from './capture.ts';
import { Homes, readTemplate, type HomeParts } from './home/homes.ts';
import { TestHome } from './home/test-home.ts';
import { openLiveLogin } from './live/login.ts';
import type { HomeSetup, SpawnOptions, StageOptions } from './options.ts';
import { PatchGuard } from './patches.ts';
import { CodexProcess } from './process.ts';
import { PROVIDER_KEY } from './redirect.ts';
import { resultOf, type Launched, type RecordResult } from './result.ts';
import { routingOf } from './routing.ts';
import { WindowsGuard } from './windows/guard.ts';

export type { HomeSetup, RecordResult, SpawnOptions, StageOptions };

interface Parts extends HomeParts {
  model: ScriptedModel;
  trap: Trap;
  patches: PatchGuard;
  workspace: string;
  windows: WindowsGuard | undefined;
}

/** Sets up everything around real Codex. Close it in a `finally`. */
export async function openStage(options: StageOptions): Promise<Stage> {
  const { release, script, account, live } = options;
  if (live && account) {
    throw new TapeError('usage', '--live uses your own account, so it cannot be given a made-up one', {
      hint: 'Leave out --account or --live.',
    });
  }
  const template = await readTemplate(options.home);
  const settingsFor = await isolationSettings(release);

  const model = new ScriptedModel(script);
  const liveLogin = live ? await openLiveLogin({ binary: release.binary, settingsFor }) : undefined;
  const scratch = createScratch(temporaryFolderOutsideRepositories());
  const windows = process.platform === 'win32' ? new WindowsGuard(scratch.root) : undefined;
  const workspace = options.workspace ?? scratch.folder('workspace');
  const patches = new PatchGuard(scratch.root, workspace);
  const [backend, trap] = await Promise.all([
    startBackend(model, { account, review: (steps, request) => patches.review(steps, request) }),
    startTrap(),
  ]);
  const isolation = settingsFor(backend.urls);
  return new Stage(options, {
    model,
    scratch,
    backend,
    trap,
    patches,
    workspace,
    template,
    isolation,
    liveLogin,
    windows,
  });
}

/** Temporary homes, the scripted backend and the egress trap, with the Codex processes that run in them. */
export class Stage {
  readonly model: ScriptedModel;
  readonly workspace: string;
  readonly #options: StageOptions;
  readonly #parts: Parts;
  readonly #homes: Homes;
  readonly #paths: Record<string, string>;
  readonly #launches: (Launched & { process: CodexProcess })[] = [];

  constructor(options: StageOptions, parts: Parts) {
    const { scratch } = parts;
    this.#options = options;
    this.#parts = parts;
    this.#homes = new Homes(options, parts);
    this.model = parts.model;
    this.workspace = parts.workspace;
    this.#paths = {
      [this.workspace]: WORKSPACE,
      [scratch.folder('home')]: HOME,
      [scratch.folder('tmp')]: TEMP,
      [scratch.root]: '/stage',
    };
  }

  /** Makes a fresh `CODEX_HOME` and returns its path. */
  async createHome(setup: HomeSetup = {}): Promise<string> {
    return this.#homes.create(setup).path;
  }

  /** Starts real Codex. */
  spawn(options: SpawnOptions): CodexProcess {
    const { args, cwd = this.workspace, clientEnv = {}, release = this.#options.release } = options;
    const { live, account, home: template } = this.#options;
    const { backend, patches } = this.#parts;
    const homes = this.#homes;
    const home = homes.all.find(({ path }) => path === options.codexHome) ?? homes.forLaunch(clientEnv, cwd);
    const routing = routingOf({ args, cwd, clientEnv, home, homes, urls: backend.urls, live });

    const extra = Object.fromEntries(
      Object.entries({ CODEX_HOME: home.path, ...options.env }).filter(([, value]) => value !== undefined),
    );
    const env = { ...routing.env, ...this.#environment(release.binary), ...extra };
    homes.assertNotUsers(env, cwd);
    const capture = new Capture({
      cmd: ['codex', ...args],
      env_extra: extra,
      cwd,
      format: FORMAT,
      codex: release.version,
      platform: process.platform,
      ...(live && { live }),
      ...(template !== undefined && { home: true }),
      ...(home instanceof TestHome && { testHome: true }),
      ...(account && { account }),
      ...options.meta,
    });
    if (routing.note) capture.note(routing.note);

    patches.folders.add(cwd);
    const child = new CodexProcess({
      binary: release.binary,
      args: routing.args,
      cwd,
      env,
      capture,
      windows: this.#parts.windows,
      stageLog: live ? undefined : FALLBACK_LOG,
      inspect(frame) {
        patches.folders.add(resolve(cwd, stringAt(frame, 'params', 'cwd') ?? '.'));
        return routing.inspect(frame);
      },
    });
    child.on('stdout', this.model.watch());
    this.#launches.push({
      process: child,
      capture,
      home,
      config: home.config,
      clientEnv,
      usesMock: routing.usesMock,
    });
    return child;
  }

  /** Gives a path of this machine the name that it will have in the recording. */
  alias(path: string, placeholder: string): void {
    this.#paths[path] = placeholder;
  }

  /** Adds a note to the newest process. */
  note(note: Note): void {
    this.#launches.at(-1)?.capture.note(note);
  }

  /** Stops every process, and returns all their traffic redacted and renumbered. */
  async finish(): Promise<RecordResult> {
    await this.#stopAll();
    assertRoom(this.#parts.scratch);
    const { all, remarks } = this.#homes;
    const paths = { ...this.#paths, ...Object.fromEntries(all.map((home) => [home.path, home.placeholder])) };
    return resultOf({ ...this.#parts, launches: this.#launches, paths, remarks }, this.#options);
  }

  /** Leaves no process and no folder behind. */
  async close(): Promise<void> {
    await this.#stopAll();
    this.#homes.close();
    this.#parts.scratch.remove();
    this.#parts.trap.close();
    this.#parts.backend.close();
    await this.#parts.liveLogin?.close();
  }

  async #stopAll(): Promise<void> {
    await Promise.all(this.#launches.map((launch) => launch.process.stop()));
  }

  #environment(binary: string): Environment {
    const { allowHosts } = this.#options;
    const { scratch, trap, backend, liveLogin } = this.#parts;
    const isolated = isolatedEnvironment(binary, scratch);
    if (liveLogin) return { ...isolated, ...liveLogin.env };
    return { ...isolated, ...proxyEnvironment(trap.origin, allowHosts), ...backendEnvironment(backend) };
  }
}

/** The addresses that Codex takes from its environment and from no config. */
function backendEnvironment({ origin, urls }: Backend): Environment {
  return {
    ...PROVIDER_KEY,
    // The built-in providers ollama and lmstudio, which would otherwise reach the user's local model.
    CODEX_OSS_BASE_URL: urls.openModel,
    ...tokenEnvironment(origin),
  };
}
