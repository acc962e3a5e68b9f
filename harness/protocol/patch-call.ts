import { parseFrame } from '../wire/frame.ts';
import { arrayAt, stringAt, type Json, type JsonObject } from '../wire/json.ts';

/** A file that a patch names. */
export interface PatchedFile {
  path: string;
  /** The patch adds the file or moves another there, and so does not look at what it holds. */
  replaces: boolean;
  /** The text of a file that is added. */
  content?: string;
}

const HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to): (.*)$/;

/** The patch in a model's tool call: one for the patch tool, or a command that runs `apply_patch`. */
export function patchOfCall(item: Json | undefined): { patch: string; workdir: string } | undefined {
  const args = parseFrame(stringAt(item, 'arguments') ?? '');
  const patch = [stringAt(item, 'input'), ...Object.values(args ?? {}).flat()].find(
    (text): text is string => typeof text === 'string' && text.includes('*** Begin Patch'),
  );
  if (patch === undefined) return undefined;
  const entered = /^\s*cd\s+(["']?)(.+?)\1\s*&&/.exec(patch)?.[2];
  return { patch, workdir: entered ?? stringAt(args, 'workdir') ?? '.' };
}

/** The files that a patch in Codex's `*** Begin Patch` format names. */
export function filesOfPatch(patch: string): PatchedFile[] {
  const files: PatchedFile[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, action, name] = HEADER.exec(line) ?? [];
    const last = files.at(-1);
    if (name === undefined) {
      if (last?.content !== undefined && line.startsWith('+')) last.content += `${line.slice(1)}\n`;
      continue;
    }
    const path = name.trim();
    // A patch that deletes or updates a file first means to replace it.
    const replaces = /^(Add|Move)/.test(action!) && !files.some((file) => file.path === path);
    files.push({ path, replaces, content: action === 'Add File' ? '' : undefined });
  }
  return files;
}

/** The folder that a model request names as the turn's. A config key can leave it out. */
export function workingFolderOf(request: JsonObject): string | undefined {
  const escaped = arrayAt(request, 'input')
    .flatMap((item) => arrayAt(item, 'content'))
    .map((part) => /^<environment_context>.*?<cwd>(.*?)<\/cwd>/s.exec(stringAt(part, 'text') ?? '')?.[1])
    .findLast((folder) => folder !== undefined);
  return escaped?.replace(/&(\w+);/g, (entity, name: string) => XML_ENTITIES[name] ?? entity);
}

const XML_ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
