import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import t from 'tap';
import { loadScript } from '../../harness/backend/script-file.ts';
import { packagePath } from '../../harness/files.ts';
import { folder, NEW, tape } from '../support/cli.ts';
import { blocksOf, helpOfCommands } from '../support/docs.ts';

const pages = [
  'README.md',
  ...readdirSync(packagePath('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(packagePath(page), 'utf8');

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

t.test('every link leads somewhere, and the README links every page', async (t) => {
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(packagePath(target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page} ${link}`;
    }),
  );
  t.same(broken, []);
  t.same(
    pages.slice(1).filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
});

t.test('every command line in the docs names a command and flags that exist', async (t) => {
  const helps = await helpOfCommands();
  const lines = pages
    .flatMap((page) => blocksOf(page, 'sh'))
    .flatMap((block) => block.match(/codex-tape [a-z].*/g) ?? []);
  t.ok(lines.length > 20);
  for (const line of lines) {
    const [, name, ...words] = line.split(/ (?:--|#|\|) /)[0].split(/ +/);
    t.same(
      words.filter((word) => word.startsWith('--') && !helps[name].includes(`${word}`)),
      [],
      line,
    );
  }
});

t.test('the scenario in the guide records and checks', async (t) => {
  const cwd = folder(t, { 'scenarios/declined-patch.ts': blocksOf('docs/scenarios.md', 'ts')[0] });
  t.match(await tape(['record', '--codex', NEW], { cwd }), { exitCode: 0 });
  t.match(readFileSync(join(cwd, 'recordings', NEW, 'declined-patch.jsonl'), 'utf8'), '"status":"declined"');
  t.match(await tape(['check', '--codex', NEW], { cwd }), { exitCode: 0, stdout: '1 checked' });
});

t.test('the scripts in the guide load, and the scenario with an MCP fixture records', async (t) => {
  for (const block of blocksOf('docs/scenarios.md', 'json')) await t.resolves(loadScript(JSON.parse(block)));
  const cwd = folder(t, { 'scenarios/denied.ts': blocksOf('docs/mcp.md', 'ts')[0] });
  t.match(await tape(['record', '--codex', NEW], { cwd }), { exitCode: 0 });
});
