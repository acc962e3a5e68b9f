import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { inChromium } from '../support/browser.ts';
import { folder, jsonl, tape } from '../support/cli.ts';
import { chat, scripted } from '../support/replay.ts';

const SECRET = 'made-up-value-4711';
const traced = (cwd, command, page = 'trace.html') =>
  tape(['run', 'a.jsonl', '--trace', page, '--', ...command], { cwd });
const asking = (prompt) => ['env', `DEPLOY_TOKEN=${SECRET}`, ...scripted([{ prompt }])];

inChromium(
  t,
  'the trace has the mismatch beside its recorded frame, and links to it',
  async (t, { page, cwd, open }) => {
    writeFileSync(join(cwd, 'a.jsonl'), jsonl(chat(1, 'hi')));
    t.match(await traced(cwd, asking(`<b>ho</b> ${SECRET}`)), { exitCode: 1, stderr: 'Wrote trace.html' });
    t.notMatch(readFileSync(join(cwd, 'trace.html'), 'utf8'), SECRET);

    await open('trace.html');
    t.match(await page.locator('td.before').first().innerText(), '"hi"');
    t.match(await page.locator('td.after').first().innerText(), '<b>ho</b> <secret>');
    await page.click('text=Show it in the timeline');
    t.match(await page.locator('.linked').innerText(), /turn\/start[^]*<b>ho<\/b>/);
  },
);

t.test('a run that passes leaves no trace, and no other file is replaced', async (t) => {
  const cwd = folder(t, { 'a.jsonl': jsonl(chat(1, 'hi')), 'index.html': '<!doctype html>' });
  t.equal((await traced(cwd, ['sh', '-c', '"$@"; exit 3', 'sh', ...asking('hi')])).exitCode, 3);
  t.match(readFileSync(join(cwd, 'trace.html'), 'utf8'), /The command failed[^]*re: hi/);
  t.equal((await traced(cwd, asking('hi'))).exitCode, 0);
  t.notOk(existsSync(join(cwd, 'trace.html')));
  for (const file of ['a.jsonl', 'index.html'])
    t.match(await traced(cwd, asking('ho'), file), { exitCode: 2, stderr: 'is no trace' });
});
