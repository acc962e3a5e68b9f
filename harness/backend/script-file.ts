import * as z from 'zod';
import { readJson } from '../config/parse.ts';
import { validate } from '../config/validate.ts';
import { isObject } from '../wire/json.ts';
import type { Script } from './script.ts';

const object = z.record(z.string(), z.json());
const gate = z.strictObject({ gate: z.string() });
const streamed = z.union(
  [z.string(), z.array(z.union([z.string(), gate]))],
  'expected a text or a list of texts',
);
const planStep = z.strictObject({
  step: z.string(),
  status: z.enum(['pending', 'in_progress', 'completed']),
});

const ACTIONS = {
  say: streamed,
  think: streamed,
  run: z.string(),
  patch: z.string(),
  plan: z.array(planStep),
  mcp: z.strictObject({ server: z.string(), tool: z.string(), arguments: object.optional() }),
  tool: z.string(),
  item: object,
  event: object,
  http: z.strictObject({
    status: z.int().min(400).max(599),
    body: z.json().optional(),
    headers: z.record(z.string(), z.string()).optional(),
  }),
  fail: z.union(
    [z.literal('disconnect'), z.strictObject({ code: z.string(), message: z.string() })],
    'expected "disconnect" or {"code", "message"}',
  ),
  compact: z.literal(true),
  gate: z.string(),
};

// One object rather than a union of them, so that a misspelt key is named together with the right one.
const step = z
  .strictObject({
    ...ACTIONS,
    phase: z.enum(['commentary', 'final_answer']),
    id: z.string(),
    escalate: z.string(),
    explanation: z.string(),
    arguments: z.union([object, z.string()]),
    namespace: z.string(),
  })
  .partial()
  .refine(
    (value) => isObject(value) && Object.keys(ACTIONS).filter((action) => action in value).length === 1,
    `a step takes exactly one of ${Object.keys(ACTIONS).join(', ')}`,
  );

const script = z.array(z.strictObject({ when: z.string().optional(), steps: z.array(step) }));

/** Reads the JSON file given to `--model`. */
export async function loadScript(file: string): Promise<Script> {
  return validate(script, await readJson(file)) as Script;
}
