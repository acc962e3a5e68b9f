import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Release } from '../codex/release.ts';
import { mergeSettings } from '../codex/settings.ts';
import { readToml, type Parsed } from '../config/parse.ts';
import { validate } from '../config/validate.ts';
import { TapeError } from '../errors.ts';
import { threadPolicyOf } from '../protocol/mcp-settings.ts';
import { userCodexHome } from '../codex/user-home.ts';
import { openStage } from '../record/stage.ts';
import { launch } from '../scenario/codex.ts';
import { Fixtures } from '../scenario/mcp/fixtures.ts';
import { isObject, valueAt, type JsonObject } from '../wire/json.ts';
import { SERVER_ENTRY, type ServerEntry } from './entry.ts';

/** The server under test, as the user's config describes it. */
export interface Target {
  name: string;
  entry: ServerEntry;
  /** The files that have a table for it, lowest layer first. */
  files: string[];
  /** The thread settings that can override an approval mode. */
  policy: ReturnType<typeof threadPolicyOf>;
}

interface Layer {
  file: string;
  lineOf?: Parsed['lineOf'];
  settings: JsonObject;
}

const PROJECT_CONFIG = join('.codex', 'config.toml');

/** Reads a server's entry from `file`, or else from the user's config and the trusted project layers. */
export async function findTarget(name: string, file: string | undefined, release: Release): Promise<Target> {
  const { layers, untrusted } =
    file === undefined ? await userLayers(release) : { layers: [await readLayer(file)], untrusted: [] };
  const naming = layers.filter(({ settings }) => valueAt(settings, 'mcp_servers', name) !== undefined);
  for (const layer of naming) {
    validate(z.object({ mcp_servers: z.object({ [name]: SERVER_ENTRY }) }), {
      ...layer,
      value: layer.settings,
    });
  }

  const merged = mergeSettings(...layers.map(({ settings }) => settings));
  const entry = valueAt(merged, 'mcp_servers', name) as ServerEntry | undefined;
  if (!entry) throw unknownServer(name, layers, merged, untrusted);
  const files = naming.map((layer) => layer.file);
  if ((entry.command === undefined) === (entry.url === undefined)) {
    throw new TapeError('bad-input', `the MCP server ${name} needs either \`command\` or \`url\``, {
      file: files.at(-1),
      hint: 'Give it exactly one of them, across all the layers that name it.',
    });
  }
  return { name, entry, files, policy: threadPolicyOf(merged) };
}

async function userLayers(release: Release): Promise<{ layers: Layer[]; untrusted: string[] }> {
  const userFile = join(userCodexHome(), 'config.toml');
  const user = existsSync(userFile) ? await readLayer(userFile) : { file: userFile, settings: {} };
  const projects = isBelowProjectConfig(process.cwd(), userFile) ? await projectFiles(user, release) : [];
  const layers = [user];
  for (const { file, isTrusted } of projects) if (isTrusted) layers.push(await readLayer(file));
  return { layers, untrusted: projects.filter(({ isTrusted }) => !isTrusted).map(({ file }) => file) };
}

function isBelowProjectConfig(folder: string, userFile: string): boolean {
  const file = join(folder, PROJECT_CONFIG);
  if (file !== userFile && existsSync(file)) return true;
  return dirname(folder) !== folder && isBelowProjectConfig(dirname(folder), userFile);
}

/** Codex itself says which project layers count here. Without a thread it starts nothing that they name. */
async function projectFiles({ settings }: Layer, release: Release) {
  const stage = await openStage({ release, trustProject: true });
  try {
    const { projects = {}, project_root_markers = ['.git'] } = settings;
    const codex = await launch(
      { stage, fixtures: new Fixtures(stage), meta: {} },
      { config: { projects, project_root_markers } },
    );
    const { result, error } = await codex.attempt<{
      layers: { name: { dotCodexFolder?: string }; disabledReason?: string }[];
    }>('config/read', { cwd: process.cwd(), includeLayers: true });
    // The lines after the first quote the file, which may hold a secret.
    if (error) throw new TapeError('bad-input', `Codex rejects the config: ${error.message.split('\n')[0]}`);
    return result.layers
      .flatMap(({ name: { dotCodexFolder: folder }, disabledReason }) =>
        folder === undefined ? [] : { file: join(folder, 'config.toml'), isTrusted: !disabledReason },
      )
      .filter(({ file }) => existsSync(file))
      .reverse();
  } finally {
    await stage.close();
  }
}

async function readLayer(file: string): Promise<Layer> {
  const { value, lineOf } = await readToml(file);
  return { file, lineOf, settings: value as JsonObject };
}

function unknownServer(name: string, layers: Layer[], merged: JsonObject, untrusted: string[]): TapeError {
  const names = isObject(merged.mcp_servers) ? Object.keys(merged.mcp_servers) : [];
  const hints = [
    names.length > 0 ? `The servers are: ${names.join(', ')}.` : 'Add one with: codex mcp add',
    ...untrusted.map((file) => `${file} was left out, since Codex does not trust that project.`),
    'To read another file, name it with --config.',
  ];
  const files = layers.map(({ file }) => file).join(' or ');
  return new TapeError('usage', `there is no MCP server ${name} in ${files}`, { hint: hints.join('\n') });
}
