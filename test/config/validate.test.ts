import { join } from 'node:path';
import t from 'tap';
import { z } from 'zod';
import { readJson } from '../../harness/config/parse.ts';
import { validate } from '../../harness/config/validate.ts';
import { folder } from '../support/cli.ts';

const step = z.union([
  z.strictObject({ say: z.union([z.string(), z.array(z.string())]) }),
  z.strictObject({ run: z.string(), mode: z.enum(['quiet', 'loud']).optional() }),
]);
const schema = z.array(z.strictObject({ steps: z.array(step) }));

async function load(t, content) {
  const file = join(folder(t, { 'a.json': content }), 'a.json');
  return validate(schema, await readJson(file));
}

const script = (last) =>
  `[\n{"steps": [{"say": "a [ \\" {"}]},\n{"steps": [\n{"say": ["a", "b"]},\n${last}\n]}]`;

t.test('gives the value of a good file', async (t) => {
  t.same((await load(t, script('{"run": "ls"}')))[1].steps[1], { run: 'ls' });
});

t.test('speaks of the variant that was meant', async (t) => {
  await t.rejects(load(t, script('{"rn": "ls"}')), {
    message: /:5: unknown key \[1\].steps\[1\].rn/,
    hint: /mean run\?/,
  });
  await t.rejects(load(t, script('{"say": 1}')), {
    message: /:5: .*say must be a string or a list, not a number/,
  });
  await t.rejects(load(t, script('{"run": "ls",\n"mode": "quite"}')), {
    message: /:6: /,
    hint: /mean quiet\?/,
  });
  await t.rejects(load(t, '{}'), { message: /the file must be a list, not an object/ });
});

t.test('finds the line of a syntax error', async (t) => {
  await t.rejects(load(t, script('{"say": oops}')), {
    message: /:5: this is not valid JSON: unexpected character$/,
  });
  await t.rejects(load(t, script('{"say": "a",}')), { message: /:5: this is not valid JSON: expected/ });
  await t.rejects(load(t, '[\n{\n'), { message: /:2: .*ends too early/ });
});
