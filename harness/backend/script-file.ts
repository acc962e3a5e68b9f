import * as z from 'zod';
import { readJson } from '../config/parse.ts';
import { validate, type Source } from '../config/validate.ts';
import type { Reply, Script } from './script.ts';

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

const tokens = z.int().min(0);
const agentName = z.string().regex(/^[a-z0-9_]+$/, 'expected lower-case letters, digits and underscores');

const CALLS = {
  run: z.string(),
  stdin: z.string(),
  patch: z.string(),
  plan: z.array(planStep),
  propose: streamed,
  search: z.string(),
  viewImage: z.string(),
  generateImage: z.string(),
  agent: agentName,
  wait: agentName,
  close: agentName,
  mcp: z.strictObject({ server: z.string(), tool: z.string(), arguments: object.optional() }),
  tool: z.string(),
  item: object,
};

const VERBS = {
  say: streamed,
  think: streamed,
  ...CALLS,
  usage: z.strictObject({
    input: tokens,
    output: tokens,
    cached: tokens.optional(),
    reasoning: tokens.optional(),
  }),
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

/** Each further key of a step, with the verbs that take it. */
const OPTIONS: Record<string, [schema: z.ZodType, ...verbs: string[]]> = {
  phase: [z.enum(['commentary', 'final_answer']), 'say'],
  id: [z.string(), 'say'],
  escalate: [z.string(), 'run'],
  tty: [z.boolean(), 'run'],
  waitMs: [z.int().min(0), 'stdin'],
  explanation: [z.string(), 'plan'],
  png: [z.base64(), 'generateImage'],
  task: [z.string().min(1), 'agent'],
  steps: [z.lazy(() => z.array(step)), 'agent'],
  arguments: [z.union([object, z.string()]), 'tool'],
  namespace: [z.string(), 'tool'],
  optional: [z.boolean(), ...Object.keys(CALLS)],
};

// One object rather than a union of them, so that a misspelt key is named together with the right one.
const step: z.ZodType = z
  .strictObject({
    ...VERBS,
    ...Object.fromEntries(Object.entries(OPTIONS).map(([key, [schema]]) => [key, schema])),
  })
  .partial()
  .superRefine((value, context) => {
    const [verb, second] = Object.keys(VERBS).filter((verb) => verb in value);
    if (verb === undefined) return context.addIssue(`a step needs one of ${Object.keys(VERBS).join(', ')}`);
    if (second !== undefined)
      return context.addIssue(`${verb} and ${second} cannot share a step: give each a step of its own`);
    if (verb === 'agent' && !('task' in value)) context.addIssue('an agent step needs a task');
    for (const [key, [, ...verbs]] of Object.entries(OPTIONS)) {
      if (key in value && !verbs.includes(verb)) context.addIssue(`the ${verb} step does not take ${key}`);
    }
  });

const reply = z.strictObject({ when: z.string().optional(), steps: z.array(step) });
const script = z.array(reply);

/** Checks a script that is given as a list, or as the path of a JSON file. */
export async function loadScript(model: string | Script): Promise<Script> {
  if (typeof model === 'string') return validate(script, await readJson(model)) as Script;
  return validate(z.object({ model: script }), asJson({ model })).model as Script;
}

/** Checks a reply from a scenario, which is run without a check of its types. */
export function checkReply(given: Reply): Reply {
  return validate(z.object({ reply }), asJson({ reply: given })).reply as Reply;
}

/** A key whose value is `undefined` counts as absent, as it does for the type of a step. */
function asJson(value: object): Source {
  return { value: JSON.parse(JSON.stringify(value)) };
}
