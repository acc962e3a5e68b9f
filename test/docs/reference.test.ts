import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import t from 'tap';
import { COMPARE_RULES } from '../../harness/compare/rules.ts';
import { COMMAND_RULES } from '../../harness/drift/command/rules.ts';
import { CHECK_RULES } from '../../harness/drift/rules.ts';
import { packagePath } from '../../harness/files.ts';
import { EDIT_RULES } from '../../harness/edits/rules.ts';
import { MCP_RULES } from '../../harness/mcp/rules.ts';
import { RECORD_RULES } from '../../harness/record/rules.ts';
import { LEAK_RULES } from '../../harness/redact/rules.ts';
import { REPLAY_RULES } from '../../harness/replay/rules.ts';
import { SCHEMA_RULES } from '../../harness/schema/rules.ts';
import { SWEEP_RULES } from '../../harness/sweep/rules.ts';
import { helpOfCommands } from '../support/docs.ts';

const MARK = '<!-- The rest is generated: UPDATE_DOCS=1 npm test -- docs/reference -->';

const AREAS = {
  'Your tests: `check` and `bisect` with a command': COMMAND_RULES,
  'Behaviour: `check`, `diff`, `bisect`': { ...CHECK_RULES, ...COMPARE_RULES, ...RECORD_RULES },
  'Schema: `check`, `diff`, `bisect`, `mcp`': SCHEMA_RULES,
  'Replay: `run`, `serve`': REPLAY_RULES,
  'Edits: `run`, `check`': EDIT_RULES,
  'Faults: `sweep`': SWEEP_RULES,
  'Leaks: `redact --check`': LEAK_RULES,
  'MCP: `mcp`': MCP_RULES,
};

async function holds(t, page, sections) {
  const filepath = packagePath('docs', page);
  const text = readFileSync(filepath, 'utf8');
  const expected = await format([text.split(MARK)[0] + MARK, ...sections].join('\n\n'), {
    ...(await resolveConfig(filepath)),
    filepath,
  });
  if (process.env.UPDATE_DOCS) writeFileSync(filepath, expected);
  t.equal(readFileSync(filepath, 'utf8'), expected);
}

t.test('docs/rules.md lists every rule, and no id is used twice', async (t) => {
  const ids = Object.values(AREAS).flatMap(Object.keys);
  t.same(
    ids.filter((id, index) => ids.indexOf(id) !== index),
    [],
  );
  const sections = Object.entries(AREAS).map(([area, rules]) => {
    const rows = Object.entries(rules).map(
      ([id, { severity, summary }]) => `| \`${id}\` | ${severity} | ${summary} |`,
    );
    return [`## ${area}\n`, '| Rule | Severity | Meaning |', '| - | - | - |', ...rows].join('\n');
  });
  await holds(t, 'rules.md', sections);
});

t.test("docs/commands.md has each command's help, and each help has an example", async (t) => {
  const helps = Object.entries(await helpOfCommands());
  for (const [name, help] of helps)
    t.match(help, new RegExp(`\nExamples?:\n(.*\n)*  codex-tape ${name}`), name);
  await holds(
    t,
    'commands.md',
    helps.map(([name, help]) => `## ${name}\n\n\`\`\`text\n${help}\n\`\`\``),
  );
});
