import { stringAt, type JsonObject } from '../wire/json.ts';
import type { PrivateKind } from './private.ts';

// What a recording holds in place of a private value. Nothing else spells a placeholder.

export const WORKSPACE = '/workspace';
export const CODEX_HOME = '/codex-home';
export const HOME = '/home/user';
export const TEMP = '/tmp';

/** The key that marks a result which was reduced to its shape. */
export const REDUCED_KEY = '_redacted';
/** What every text in such a result reads. */
export const REDUCED_TEXT = 'redacted';

/** A user agent keeps its layout, because clients parse it. */
const PLATFORM = '(OS 0.0.0; cpu) terminal';
const HIDDEN_UUID = '00000000-0000-4000-8000-';
const RENUMBERED_UUID = '00000000-0000-7000-8000-';
const RENUMBERED_PORTS = { after: 4600, before: 5000 };

/** The kinds whose placeholder is not a folder. */
export type ValueKind = Exclude<PrivateKind, 'path'>;

/** Matches the placeholder of any value but a folder. */
export const PLACEHOLDER = new RegExp(
  String.raw`redacted-(?:email-\d+(?:@|%40)example\.test|(?:user|host|id|secret)-\d+)|${HIDDEN_UUID}\d{12}|\(OS 0\.0\.0; cpu\) terminal`,
  'g',
);

/** The kind of value that a match of `PLACEHOLDER` stands for. */
export function kindOfPlaceholder(placeholder: string): ValueKind {
  if (placeholder === PLATFORM) return 'platform';
  return placeholder.startsWith(HIDDEN_UUID) ? 'id' : (placeholder.split('-')[1] as ValueKind);
}

/** The placeholder with a number, from 1. The series `uuid` is for an id that has to stay a UUID. */
export function placeholderOf(series: ValueKind | 'uuid', number: number): string {
  if (series === 'platform') return PLATFORM;
  if (series === 'uuid') return HIDDEN_UUID + String(number).padStart(12, '0');
  return `redacted-${series}-${number}${series === 'email' ? '@example.test' : ''}`;
}

/** The first folder of a series is `/workspace`, the next `/workspace-2`. */
export function numberedFolder(folder: string, number: number): string {
  return number === 1 ? folder : `${folder}-${number}`;
}

/** The id that renumbering gives to a thread, a turn or an item. */
export function renumberedId(number: number): string {
  return RENUMBERED_UUID + String(number).padStart(12, '0');
}

/** The port that renumbering gives to one that the system handed out. */
export function renumberedPort(number: number): number {
  return RENUMBERED_PORTS.after + number;
}

export function isRenumberedPort(port: number): boolean {
  return port > RENUMBERED_PORTS.after && port < RENUMBERED_PORTS.before;
}

/** Whether a path is the placeholder of a folder that has no known place on another machine. */
export function isUnknownFolder(path: string): boolean {
  return /^\/(?:workspace-\d+|codex-home(?:-\d+)?)(?:\/|$)/.test(path);
}

/** Whether a UUID is a placeholder or was renumbered, and so is the same in every run. */
export function isNumberedId(id: string): boolean {
  return id.startsWith('00000000-0000-');
}

/** Whether a value has been hidden already, by us or by another tool. */
export function isMasked(value: string): boolean {
  return (
    isNumberedId(value) || /redacted|^(?:<[^<>]*>|\$\{?[A-Z_]+\}?|[*xX.…•-]*)$/i.test(value.slice(0, 200))
  );
}

/** Whether a path is the temporary folder, or lies in a folder that stands in for a private one. */
export function isPlaceholderPath(path: string): boolean {
  return (
    /^\/(?:tmp$|(?:workspace|codex-home|home\/user)(?:-\d+)?(?:\/|$))/.test(path) ||
    path.includes(REDUCED_TEXT)
  );
}

/**
 * What a process's recording calls `WORKSPACE`, `HOME` or `CODEX_HOME`. Where the traffic itself holds such a
 * path, as a Dockerfile's `WORKDIR /workspace` does, that text stands for itself and the folder has another name.
 */
export function folderIn(meta: JsonObject, folder: string): string {
  return stringAt(meta, 'folders', folder) ?? folder;
}
