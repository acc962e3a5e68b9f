import t from 'tap';
import { diffSchemas } from '../../harness/schema/diff.ts';

const STRING = { type: 'string' };
const object = (properties, required = [], more = {}) => ({ type: 'object', properties, required, ...more });
const variant = (kind, properties = {}) =>
  object({ kind: { const: kind }, ...properties }, ['kind', ...Object.keys(properties)]);
const CLOSED = { additionalProperties: false };

const judge = (before, after, direction) =>
  diffSchemas(before, after, direction, 'value').map(({ severity, message }) => [severity, message]);

/** Message, before, after, and the severity where the value is sent and where it is received. */
const CHANGES = [
  ['value gained the values "b", "c"', { enum: ['a'] }, { enum: ['a', 'b', 'c'] }, 'additive', 'risky'],
  ['value lost the value 2', { enum: [1, 2] }, { const: 1 }, 'breaking', 'additive'],
  ['value gained the variant any string', { enum: ['a'] }, STRING, 'additive', 'risky'],
  ['value.a was removed', object({ a: STRING }), object({}), 'risky', 'breaking'],
  ['value.a was removed', object({ a: STRING }, [], CLOSED), object({}, [], CLOSED), 'breaking', 'breaking'],
  ['value.title is new', object({}), object({ title: STRING }), 'additive', 'additive'],
  ['value.a is new', object({}, [], CLOSED), object({ a: STRING }, [], CLOSED), 'additive', 'risky'],
  ['value.a is new and required', object({}), object({ a: STRING }, ['a']), 'breaking', 'additive'],
  ['value.a is now required', object({ a: STRING }), object({ a: STRING }, ['a']), 'breaking', 'additive'],
  [
    'value.a is no longer required',
    object({ a: STRING }, ['a']),
    object({ a: STRING }),
    'additive',
    'breaking',
  ],
  [
    'value.a now defaults to 2 (was 1)',
    object({ a: { default: 1 } }),
    object({ a: { default: 2 } }),
    'risky',
    'additive',
  ],
  ['value is now number (was string)', STRING, { type: 'number' }, 'breaking', 'breaking'],
  ['value is now string or null (was string)', STRING, { type: ['string', 'null'] }, 'additive', 'breaking'],
  [
    'value[*] is now string (was any value)',
    { type: 'array' },
    { type: 'array', items: STRING },
    'breaking',
    'additive',
  ],
  [
    'value has other limits: maxLength 5 (was none)',
    STRING,
    { ...STRING, maxLength: 5 },
    'breaking',
    'additive',
  ],
  [
    'value has other limits: no other fields (was none)',
    object({}),
    object({}, [], CLOSED),
    'breaking',
    'additive',
  ],
  [
    'value has other limits: pattern "b" (was pattern "a")',
    { ...STRING, pattern: 'a' },
    { ...STRING, pattern: 'b' },
    'breaking',
    'risky',
  ],
  [
    'value has other limits: format "int64" (was format "uint32")',
    { type: 'number', format: 'uint32' },
    { type: 'number', format: 'int64' },
    'additive',
    'risky',
  ],
  [
    'value keeps none of its variants',
    { oneOf: [variant('a'), variant('b')] },
    object({ c: STRING }, ['c']),
    'breaking',
    'breaking',
  ],
  ['value gained the variant b', variant('a'), { oneOf: [variant('b'), variant('a')] }, 'additive', 'risky'],
  ['value lost the variant b', { oneOf: [variant('a'), variant('b')] }, variant('a'), 'breaking', 'additive'],
  [
    'value.x was removed in the variant b',
    { oneOf: [variant('a', { x: STRING }), variant('b', { x: STRING })] },
    { oneOf: [variant('b'), variant('a', { x: STRING })] },
    'risky',
    'breaking',
  ],
  [
    'value gained the variant {b}',
    { enum: ['a'] },
    { oneOf: [{ enum: ['a'] }, object({ b: STRING }, ['b'], CLOSED)] },
    'additive',
    'risky',
  ],
  [
    'value changed in prefixItems',
    { type: 'array', prefixItems: [STRING] },
    { type: 'array', prefixItems: [{}] },
    'breaking',
    'breaking',
  ],
  [
    'value changed in $ref "a.json", $ref "b.json"',
    { ...STRING, $ref: 'b.json' },
    { ...STRING, $ref: 'a.json' },
    'breaking',
    'breaking',
  ],
];

t.test('each kind of change is judged by direction', async (t) => {
  for (const [message, before, after, sent, received] of CHANGES) {
    t.same(judge(before, after, 'sent'), [[sent, message]], message);
    t.same(judge(before, after, 'received'), [[received, message]], message);
  }
});

const SPELLINGS = {
  'a nullable type': [{ type: ['string', 'null'] }, { anyOf: [{ type: 'null' }, STRING] }],
  'an enum': [{ enum: ['a', 'b'] }, { oneOf: [{ const: 'b', description: 'B' }, { const: 'a' }] }],
  'a definition': [
    { ...object({ a: { $ref: '#/definitions/Old' } }), definitions: { Old: STRING } },
    { ...object({ a: { allOf: [{ $ref: '#/$defs/a~1b%20c' }] } }), $defs: { 'a/b c': STRING } },
  ],
  'a discriminator that moves into the variants': [
    object({ kind: { enum: ['a', 'b'] }, x: STRING }, ['kind']),
    { ...object({ x: STRING }), oneOf: [variant('a'), variant('b')] },
  ],
  'untagged variants in another order': [
    {
      anyOf: [object({ a: STRING }), object({ a: { type: 'number' } }), STRING, { type: ['string', 'null'] }],
    },
    { anyOf: [{ type: ['string', 'null'] }, object({ a: { type: 'number' } }), object({ a: STRING })] },
  ],
};

t.test('another spelling is no change', async (t) => {
  for (const [name, [a, b]] of Object.entries(SPELLINGS)) {
    const found = ['sent', 'received'].flatMap((direction) => [
      ...judge(a, b, direction),
      ...judge(b, a, direction),
    ]);
    t.same(found, [], name);
  }
});

t.test('a change to a shared, recursive type is one finding, at the shortest path', async (t) => {
  const tree = (colours) => ({
    ...object({ trees: { type: 'array', items: { $ref: '#/$defs/Tree' } }, next: { $ref: '#' } }),
    $defs: {
      Colour: { enum: colours },
      Tree: object({
        left: { $ref: '#/$defs/Tree' },
        colour: { $ref: '#/$defs/Colour' },
        edge: { anyOf: [{ $ref: '#/$defs/Colour' }, { type: 'null' }] },
      }),
    },
  });
  t.strictSame(diffSchemas(tree(['red', 'blue']), tree(['red']), 'sent', 'value'), [
    {
      rule: 'schema-value-removed',
      severity: 'breaking',
      message: 'Colour lost the value "blue"',
      about: 'Colour',
      path: 'trees[*].colour',
    },
  ]);
});

t.test('a new branch that overlaps an old one of a oneOf is not taken for harmless', async (t) => {
  const found = diffSchemas(
    { oneOf: [STRING] },
    { oneOf: [STRING, { ...STRING, minLength: 3 }] },
    'sent',
    'value',
  );
  t.has(found[0], { rule: 'schema-unclassified', severity: 'breaking' });
});

t.test('malformed and circular schemas give findings, not errors', async (t) => {
  for (const odd of [
    null,
    7,
    [],
    { type: 3 },
    { $ref: '#' },
    { $ref: '#/%' },
    { properties: [], required: 'a', oneOf: {} },
  ]) {
    t.not(judge(odd, STRING, 'sent').length, 0, JSON.stringify(odd));
  }
});

t.test('unions that multiply out too far are refused', async (t) => {
  const allOf = Array.from({ length: 40 }, (_, n) => ({
    anyOf: [{ required: [`a${n}`] }, { required: [`b${n}`] }],
  }));
  t.throws(() => judge({ allOf }, STRING, 'sent'), { code: 'limit' });
});
