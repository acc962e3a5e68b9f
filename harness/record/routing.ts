import { resolve } from 'node:path';
import type { Backend } from '../backend/server.ts';
import type { Environment } from '../codex/launch.ts';
import { mergeSettings, readSettings, writeSettings } from '../codex/settings.ts';
import { opensThread, roleOf } from '../protocol/roles.ts';
import { mapArgumentSettings, mapFrameSettings, withSettingFlags } from '../protocol/settings.ts';
import type { Note } from '../recording/format.ts';
import type { Frame } from '../wire/frame.ts';
import { isObject, stringAt, stringifyJson, valueAt, type JsonObject } from '../wire/json.ts';
import type { Home, Homes } from './home/homes.ts';
import { TestHome } from './home/test-home.ts';
import type { FrameHandling } from './process.ts';
import { dottedSettings, Redirector, settingsAsArguments } from './redirect.ts';

/** What one process is started with and sent, so that it stays on our backend and out of the user's project. */
export interface Routing {
  args: string[];
  env?: Environment;
  /** Says which of the arguments' settings were redirected. */
  note?: Note;
  inspect: (frame: Frame) => FrameHandling;
  /** Whether its turns may be served by a mock of the test's own. */
  usesMock?: () => boolean;
}

export interface Launch {
  args: string[];
  cwd: string;
  clientEnv: Environment;
  home: Home;
  homes: Homes;
  urls: Backend['urls'];
  live: boolean | undefined;
}

export function routingOf(launch: Launch): Routing {
  if (launch.home instanceof TestHome) return inTestHome(launch, launch.home);
  const { args, cwd, home, homes, urls, live } = launch;

  const distrust = (folder: string | undefined) => {
    const mark = folder === undefined ? undefined : homes.distrust(home, resolve(cwd, folder));
    if (mark) writeSettings(home.path, mergeSettings(readSettings(home.path), mark));
  };
  distrust(cwd);
  const redirector = new Redirector(urls);
  return {
    args: live ? args : redirectArguments(args, redirector),
    note: redirector.takeNote(),
    inspect(frame) {
      distrust(stringAt(frame, 'params', 'cwd'));
      return live ? { forward: frame } : redirectFrame(frame, redirector);
    },
  };
}

/** Nothing of ours may get into the test's config file, so our settings travel as flags and with each thread. */
function inTestHome({ args, cwd, clientEnv, homes, urls }: Launch, home: TestHome): Routing {
  const redirector = new Redirector(urls, { keepsMocks: true });
  const overridesAt = (folder: string) => {
    const overrides = mergeSettings(home.overrides(redirector), homes.distrust(home, folder) ?? {});
    // The note is about what the client sent, and these keys came from the file.
    redirector.takeNote();
    return overrides;
  };
  const atLaunch = overridesAt(cwd);
  return {
    args: withSettingFlags(redirectArguments(args, redirector), settingsAsArguments(atLaunch)),
    env: Object.fromEntries(home.keyVariables().map((name) => [name, clientEnv[name]])),
    note: redirector.takeNote(),
    usesMock: () => redirector.keptMock,
    inspect(frame) {
      if (!opensThread(roleOf(frame.method))) return { forward: frame };
      const now = overridesAt(resolve(cwd, stringAt(frame, 'params', 'cwd') ?? '.'));
      const { forward, note } = redirectFrame(frame, redirector);
      return {
        forward: stringifyJson(now) === stringifyJson(atLaunch) ? forward : withConfig(forward, now),
        note,
      };
    },
  };
}

function redirectArguments(args: string[], redirector: Redirector): string[] {
  return mapArgumentSettings(args, (setting) => redirector.argument(setting));
}

function redirectFrame(frame: Frame, redirector: Redirector): { forward: Frame; note?: Note } {
  const redirected = mapFrameSettings(frame, (key, value) => redirector.value(key, value));
  const note = redirector.takeNote();
  return { forward: note ? redirected : frame, note };
}

/** Lays settings under the config that a request brings for its thread. */
function withConfig(request: Frame, settings: JsonObject): Frame {
  const own = valueAt(request, 'params', 'config');
  const config = { ...Object.fromEntries(dottedSettings(settings)), ...(isObject(own) && own) };
  return isObject(request.params) ? { ...request, params: { ...request.params, config } } : request;
}
