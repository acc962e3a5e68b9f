import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import which from 'which';
import { formatFindingsPage } from '../../harness/report/html/findings-page.ts';
import { folder, jsonl, tape } from './cli.ts';
import { outcome } from './reports.ts';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);

/** A test with a browser page. It also fails if a page loads anything or logs an error. */
export function inChromium(t, name, body) {
  void t.test(name, { skip: !executablePath && 'there is no chromium on PATH' }, async (t) => {
    const { chromium } = await import('playwright-core');
    const browser = await chromium.launch({ executablePath });
    t.teardown(() => browser.close());
    const page = await browser.newPage();
    const cwd = folder(t);
    const surprises = [];
    page.on('pageerror', (error) => surprises.push(error.message));
    page.on('console', (message) => surprises.push(message.text()));
    page.on('request', (request) => request.isNavigationRequest() || surprises.push(request.url()));

    const open = (name, fragment = '') => page.goto(pathToFileURL(join(cwd, name)).href + fragment);
    async function openTimeline(name, lines, fragment, flags = []) {
      if (Array.isArray(lines)) writeFileSync(join(cwd, 'in.jsonl'), jsonl(lines));
      await tape(['show', Array.isArray(lines) ? 'in.jsonl' : lines, '--html', name, ...flags], {
        cwd,
        reject: true,
      });
      await open(name, fragment);
    }
    async function openReport(name, report, fragment) {
      writeFileSync(join(cwd, name), formatFindingsPage(outcome(report)));
      await open(name, fragment);
    }
    await body(t, { page, cwd, open, openTimeline, openReport, shown: () => page.textContent('#shown') });
    t.same(surprises, [], 'no page loaded anything or logged an error');
  });
}
