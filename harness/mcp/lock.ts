import stableStringify from 'fast-json-stable-stringify';
import * as z from 'zod';
import { readJson } from '../config/parse.ts';
import { validate } from '../config/validate.ts';
import { TapeError } from '../errors.ts';
import { writeText } from '../files.ts';
import { stringifyJson, valueAt, type Json, type JsonObject } from '../wire/json.ts';

/** What became of the model's call. `refused` is an approval that the policy does not let Codex ask for. */
const APPROVALS = ['runs', 'asks', 'refused'] as const;
export type Approval = (typeof APPROVALS)[number];

/** A tool as the server describes it. */
export interface Tool extends JsonObject {
  title?: string;
  description?: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
}

export interface LockedTool extends Tool {
  /** The filters keep it from the model. */
  hidden?: boolean;
  approval?: Approval;
}

/** All that a server puts before the model. */
export interface Surface extends JsonObject {
  instructions?: string;
  tools: Record<string, LockedTool>;
}

export interface Lock {
  surface: Surface;
  /** The line of the file that holds a place in the surface. */
  lineOf(...path: string[]): number | undefined;
}

const FORMAT = 1;

const object = z.record(z.string(), z.unknown());
const TOOL = z.strictObject({
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: object,
  outputSchema: object.optional(),
  annotations: object.optional(),
  hidden: z.boolean().optional(),
  approval: z.enum(APPROVALS).optional(),
});
const LOCK = z.strictObject({
  format: z.literal(FORMAT),
  server: z.string(),
  instructions: z.string().optional(),
  tools: z.record(z.string(), TOOL),
});

export function defaultLockFile(server: string): string {
  return `${server.replace(/[^\w-]/g, '_')}.mcp-lock.json`;
}

export async function readLock(file: string, server: string): Promise<Lock> {
  const { value, lineOf } = await readJson(file);
  const format = valueAt(value as Json, 'format');
  if (typeof format === 'number' && format > FORMAT) {
    throw new TapeError(
      'bad-input',
      `this lock file has format ${format}, and ${FORMAT} is the newest known`,
      {
        file,
        hint: 'Update codex-tape, or write the file again with --update.',
      },
    );
  }
  const lock = validate(LOCK, { file, value, lineOf });
  if (lock.server !== server) {
    throw new TapeError('bad-input', `this lock file is for ${lock.server}, not ${server}`, {
      file,
      hint: 'Give each server a lock file of its own.',
    });
  }
  return { surface: value as Surface, lineOf: (...path) => lineOf(path) };
}

/** Every key is sorted, so the file changes only when the server does. */
export async function writeLock(file: string, server: string, surface: Surface): Promise<void> {
  const sorted = JSON.parse(stableStringify(surface)) as Surface;
  await writeText(file, `${stringifyJson({ format: FORMAT, server, ...sorted }, 2)}\n`);
}
