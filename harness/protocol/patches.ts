import type { Frame } from '../wire/frame.ts';
import { arrayAt, isObject, stringAt, type Json } from '../wire/json.ts';

/** For a file that is added or deleted, Codex gives its plain content where a diff would be. */
const WHOLE_FILE_SIGNS = new Map([
  ['add', '+'],
  ['delete', '-'],
]);

/** The changes to files that a frame reports, as one unified diff. */
export function patchOf({ params }: Frame): string | undefined {
  if (!isObject(params)) return undefined;
  if (typeof params.diff === 'string') return params.diff.replace(/\n$/, '') || undefined;
  const changes = arrayAt(params.item ?? params, 'changes');
  return changes.length === 0 ? undefined : changes.flatMap(diffOfFile).join('\n') || undefined;
}

function diffOfFile(change: Json): string[] {
  const [path, diff] = [stringAt(change, 'path'), stringAt(change, 'diff')];
  if (path === undefined || diff === undefined) return [];
  const type = stringAt(change, 'kind', 'type') ?? '';
  const sign = WHOLE_FILE_SIGNS.get(type) ?? '';
  const lines = diff === '' ? [] : diff.replace(/\n$/, '').split('\n');
  return [
    `--- ${type === 'add' ? '/dev/null' : path}`,
    `+++ ${type === 'delete' ? '/dev/null' : (stringAt(change, 'kind', 'move_path') ?? path)}`,
    ...lines.map((line) => sign + line),
  ];
}
