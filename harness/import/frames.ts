import { FRAME_KEYS } from '../protocol/senders.ts';
import { kindOf, type Frame } from '../wire/frame.ts';
import { isObject, type Json, type JsonObject } from '../wire/json.ts';
import { OPENS_FRAME, tryParse, type CapturedValue } from './values.ts';

/** A frame, and what its capture says about it. */
export interface CapturedFrame {
  frame: Frame;
  /** The plain fields of the objects around it, such as `dir` and `ts`, and the keys that lead to it. */
  labels: Labels;
}

export type Labels = Record<string, string | number | boolean>;

const LEADING_TIME = /\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)?/;

/** Every frame in a value, however it is wrapped: under any key, in a list, or as JSON inside a string. */
export function framesIn({ value, prefix }: CapturedValue): CapturedFrame[] {
  const labels: Labels = {};
  if (prefix !== undefined) {
    const time = LEADING_TIME.exec(prefix)?.[0];
    if (time) labels.time = time;
    labels['(prefix)'] = prefix.replace(/[\d\s]/g, '');
  }
  return search(value, labels, '');
}

/** Whether a value holds text that starts as a frame does and is not whole, as in a capture of a pipe's reads. */
export function holdsCutFrame(value: Json | undefined): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(holdsCutFrame);
  if (typeof value !== 'string' || tryParse(value)) return false;
  return value.split('\n').some((line) => OPENS_FRAME.test(line) && !tryParse(line));
}

function search(value: Json | undefined, outer: Labels, keys: string): CapturedFrame[] {
  if (typeof value === 'string') {
    const lines = /^\s*\{/.test(value) ? value.split('\n') : [];
    const whole = lines.length > 0 ? tryParse(value) : undefined;
    return (whole ? [whole] : lines.map(tryParse)).flatMap((inner) => search(inner, outer, keys));
  }
  if (Array.isArray(value)) {
    const labels = { ...outer, ...plainFields(Object.entries(value)) };
    return value.flatMap((element) => search(element, labels, keys));
  }
  if (!isObject(value)) return [];

  const entries = Object.entries(value);
  const isFrame = looksLikeFrame(value);
  const extras = isFrame ? entries.filter(([key]) => !FRAME_KEYS.has(key)) : entries;
  const labels = { ...outer, ...plainFields(extras) };
  // A wrapper may repeat the method and id of the frame that it holds, so an inner frame comes first.
  const inner = extras.flatMap(([key, child]) => search(child, labels, `${keys}/${key}`));
  if (inner.length > 0 || !isFrame) return inner;
  const members = Object.fromEntries(entries.filter(([key]) => FRAME_KEYS.has(key)));
  return separate(members).map((frame) => ({ frame, labels: { ...labels, '(keys)': keys } }));
}

/** A `method` such as `GET` or an `error` with no id belongs to something else. */
function looksLikeFrame(object: JsonObject): boolean {
  const { method } = object;
  if (typeof method === 'string') return /^[a-z$]/.test(method);
  return kindOf(object) === 'response' || (object.id === null && isObject(object.error));
}

/** Some tools write a response with the method of its request, or both in one object. */
function separate(frame: Frame): Frame[] {
  const { method, params, result, error, ...envelope } = frame;
  if (kindOf(frame) !== 'request' || (result === undefined && !error)) return [frame];
  const response = error ? { ...envelope, error } : { ...envelope, result };
  return params === undefined ? [response] : [{ ...envelope, method, params }, response];
}

const MAX_LABEL_LENGTH = 64;

function plainFields(entries: [string, Json | undefined][]): Labels {
  const isPlain = ([, value]: (typeof entries)[number]) =>
    typeof value === 'string'
      ? value.length <= MAX_LABEL_LENGTH && !value.startsWith('{')
      : typeof value !== 'object';
  return Object.fromEntries(entries.filter(isPlain)) as Labels;
}
