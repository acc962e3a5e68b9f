import { existsSync } from 'node:fs';
import { relative, sep } from 'node:path';
import stringify from 'fast-json-stable-stringify';
import type { Script } from '../backend/script.ts';
import { isWithin, realPath } from '../files.ts';
import type { Finding } from '../findings.ts';
import type { Meta, Recording } from '../recording/format.ts';
import { replayFinding } from '../replay/rules.ts';
import { digestOf } from './digest.ts';

type ModelOption = string | Script | undefined;

/** How a recording names its model script. With no script, it has neither field. */
export function nameOfScript(model: ModelOption, script: Script | undefined): NonNullable<Meta['model']> {
  return {
    file: typeof model === 'string' ? pathInProject(model) : undefined,
    digest: digestOfScript(script),
  };
}

/** The script that a recording names, if the project has that file. A recording cannot name any other. */
export function scriptNamedBy({ model }: Meta): string | undefined {
  return typeof model?.file === 'string' && pathInProject(model.file) ? model.file : undefined;
}

/** A finding if the script at hand is not the one that the recording was made with. */
export async function changedScript({ path, processes }: Recording, given: ModelOption): Promise<Finding[]> {
  const [first] = processes;
  const model = first?.meta.model && (given ?? scriptNamedBy(first.meta));
  if (!first || !model || (typeof model === 'string' && !existsSync(model))) return [];
  const script =
    typeof model === 'string' ? (await (await import('../config/parse.ts')).readJson(model)).value : model;
  if (digestOfScript(script as Script) === first.meta.model?.digest) return [];
  const message = `the model script${typeof model === 'string' ? ` ${model}` : ''} has changed since this was recorded`;
  return [replayFinding('stale-script', { recording: path, line: first.line, message })];
}

/** White space and the order of keys make no difference, and an empty script is none. */
function digestOfScript(script: Script | undefined): string | undefined {
  return script === undefined || script.length === 0 ? undefined : digestOf(stringify(script));
}

function pathInProject(file: string): string | undefined {
  const path = realPath(file);
  return existsSync(path) && isWithin('.', path) ? relative('.', path).replaceAll(sep, '/') : undefined;
}
