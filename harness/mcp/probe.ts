import * as z from 'zod';
import { readToml } from '../config/parse.ts';
import { validate } from '../config/validate.ts';
import { messageOf, TapeError } from '../errors.ts';
import { mapJson, stringifyJson, valueAt, type Json, type JsonObject } from '../wire/json.ts';
import { parsePath } from '../wire/path.ts';

const text = z.string().min(1);
const call = { tool: text, args: z.record(z.string(), z.unknown()).default({}) };
const read = z.strictObject({ ...call, expect: z.array(text).min(1) });

const PROBE = z.strictObject({
  server: text.optional(),
  startup_budget_ms: z.number().positive().optional(),
  read: read.optional(),
  write: z.strictObject({ ...call, readback: read, lookup: read.optional() }).optional(),
});

export interface Call {
  tool: string;
  args: JsonObject;
}

/** A call whose result must contain each of these texts. */
export interface Read extends Call {
  expect: string[];
}

export interface Write extends Call {
  readback: Read;
  /** Finds the write without its result, for when that never came. */
  lookup?: Read;
}

/** What only the server's operator knows. It names the only tools of the real server that get called. */
export interface Probe {
  startup_budget_ms?: number;
  read?: Read;
  write?: Write;
}

/** What the placeholders of a call stand for. */
export interface Values {
  nonce: string;
  result?: Json;
}

const PLACEHOLDER = /\{(nonce|result(?:[.[][^{}"]*)?)\}/g;

export async function loadProbe(file: string, server: string): Promise<Probe> {
  const { value, lineOf } = await readToml(file);
  const probe = validate(PROBE, { file, value, lineOf }) as Probe & { server?: string };
  const refuse = (path: string[], problem: string, hint: string) =>
    new TapeError('bad-input', problem, { file, line: lineOf(path), hint });

  if (probe.server !== undefined && probe.server !== server) {
    throw refuse(['server'], `this probe is for ${probe.server}, not ${server}`, 'Name that server instead.');
  }
  const { read, write } = probe;
  const early = { read, 'write.args': write?.args, 'write.lookup': write?.lookup };
  for (const [place, part] of Object.entries(early)) {
    if (part && needsResult(part)) {
      throw refuse(
        place.split('.'),
        `${place} cannot use {result}`,
        'Only write.readback has a result to use.',
      );
    }
  }
  // A path that cannot be read should not come to light after the write.
  try {
    for (const name of placeholdersIn(write?.readback ?? {})) parsePath(name);
  } catch (error) {
    throw refuse(['write', 'readback'], messageOf(error), 'Write it like {result.items[0].id}.');
  }
  return probe;
}

export function needsResult(call: object): boolean {
  return placeholdersIn(call).some((name) => name !== 'nonce');
}

/** The placeholders of a call that have no value. */
export function unfilled(call: Call, values: Values): string[] {
  return placeholdersIn(call).filter((name) => valueOf(name, values) === undefined);
}

/** An argument that is one placeholder and nothing else keeps the type of its value, so a numeric id works. */
export function fill<T extends Call>(call: T, values: Values): T {
  return mapJson(call as unknown as JsonObject, {
    leaf(leaf, [part]) {
      if (typeof leaf !== 'string') return leaf;
      const [name] = placeholdersIn(leaf);
      if (part === 'args' && leaf === `{${name}}`) return valueOf(name ?? '', values) ?? null;
      return leaf.replace(PLACEHOLDER, (_, name: string) => {
        const value = valueOf(name, values) ?? null;
        return typeof value === 'string' ? value : stringifyJson(value);
      });
    },
  }) as unknown as T;
}

function placeholdersIn(value: object | string): string[] {
  return [...JSON.stringify(value).matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** A null or empty id would confirm anything, so it counts as missing. */
function valueOf(name: string, values: Values): Json | undefined {
  const value = valueAt({ ...values }, ...parsePath(name));
  return value === null || value === '' ? undefined : value;
}
