import { existsSync, readdirSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { messageOf, TapeError } from '../errors.ts';
import { packagePath } from '../files.ts';
import { isFolder } from '../recording/find.ts';
import type { Scenario } from './define.ts';
import { createLoader } from './loader.ts';

export interface ScenarioFile {
  /** The file's name without its extension, which is also the recording's. */
  name: string;
  file: string;
}

export const SHIPPED_SCENARIOS = packagePath('scenarios');

/** Each of `wanted` is a file, a folder, or the name of a scenario in one of `folders`. */
export function findScenarios(wanted: string[], folders: string[]): ScenarioFile[] {
  const found = wanted.flatMap((spec) => {
    if (isFolder(spec)) return notEmpty(scenariosIn(spec), spec);
    if (existsSync(spec)) return toScenarioFile(spec);
    const known = folders.flatMap(scenariosIn);
    const named = known.find(({ name }) => name === spec);
    if (named) return named;
    throw new TapeError('usage', `${spec} is not a file, a folder or the name of a scenario`, {
      hint: `The names are: ${[...new Set(known.map(({ name }) => name))].join(', ')}`,
    });
  });
  const byName = new Map<string, ScenarioFile>();
  for (const scenario of found) {
    const other = byName.get(scenario.name) ?? scenario;
    if (resolve(other.file) !== resolve(scenario.file)) {
      throw new TapeError('usage', `${other.file} and ${scenario.file} would share one recording`, {
        hint: 'Rename one.',
      });
    }
    byName.set(scenario.name, scenario);
  }
  return [...byName.values()];
}

/** Files that start with `_`, and subfolders, are the scenarios' helpers. */
export function scenariosIn(folder: string): ScenarioFile[] {
  if (!isFolder(folder)) return [];
  return readdirSync(folder)
    .filter((name) => /^[^_.].*\.m?[jt]s$/.test(name) && !name.endsWith('.d.ts'))
    .sort()
    .map((name) => toScenarioFile(join(folder, name)));
}

let loader: ReturnType<typeof createLoader> | undefined;

/** Loads TypeScript as it is. `codex-tape` resolves to this package, so a project needs no `package.json`. */
export async function loadScenario(file: string): Promise<Scenario> {
  loader ??= createLoader();
  const hint = "A scenario file reads: export default scenario('claim', async ({ codex, model }) => { … })";
  const loaded = await loader
    .import<Partial<Scenario> | undefined>(resolve(file), { default: true })
    .catch((cause: unknown) => {
      throw new TapeError('bad-input', `cannot load this scenario: ${messageOf(cause)}`, {
        file,
        hint,
        cause,
      });
    });
  if (typeof loaded?.play === 'function') return loaded as Scenario;
  throw new TapeError('bad-input', 'its default export is not a scenario', { file, hint });
}

function toScenarioFile(file: string): ScenarioFile {
  return { name: basename(file, extname(file)), file };
}

function notEmpty(scenarios: ScenarioFile[], file: string): ScenarioFile[] {
  if (scenarios.length > 0) return scenarios;
  throw new TapeError('usage', 'this folder holds no scenario', {
    file,
    hint: 'Add one with: codex-tape init',
  });
}
