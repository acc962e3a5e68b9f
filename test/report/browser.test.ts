import t from 'tap';
import { formatJunit } from '../../harness/report/junit.ts';
import { inChromium } from '../support/browser.ts';
import { finding, monthsOfDrift, outcome, saying, UNRULY } from '../support/reports.ts';
import { delta, TWO_THREADS } from '../support/timeline.ts';

inChromium(t, 'the HTML pages', async (t, { page, open, openTimeline, openReport, shown }) => {
  await t.test('a timeline is searched, filtered and opened by keyboard', async (t) => {
    await openTimeline('two.html', TWO_THREADS);
    t.equal(await shown(), '16 of 16 lines');
    await page.keyboard.press('/');
    await page.keyboard.type('good MORNING');
    t.equal(await shown(), '2 of 16 lines', 'a search spans deltas');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    t.match(await page.innerText('#L9 pre'), '"delta": "morning"');
    await page.fill('#search', '');
    await page.selectOption('#thread', 'b');
    await page.selectOption('#kind', 'error');
    t.same(await page.locator('.row .method').allInnerTexts(), ['thread/rollback']);
    await open('two.html', '#L6');
    t.match(await page.innerText('#L6 pre'), '"decision": "accept"', 'a link lifts the filters that hide it');
  });

  await t.test('of 100,000 frames only those in sight are drawn, and each has a link', async (t) => {
    const lines = Array.from({ length: 100_000 }, (_, n) =>
      n < 50_000 ? { method: 'warning', params: { message: `w${n + 1}` } } : delta('a', `d${n + 1} `),
    );
    await openTimeline('large.html', lines, '#L30000');
    for (const line of [30_000, 90_000]) {
      await open('large.html', `#L${line}`);
      await page.waitForFunction((id) => {
        const top = document.getElementById(id)?.getBoundingClientRect().top;
        return top > 0 && top < innerHeight;
      }, `L${line}`);
      t.match(await page.innerText(`#L${line} pre`), String(line));
    }
    t.ok((await page.locator('details').count()) < 2000);
  });

  await t.test('a finding opens old and new side by side', async (t) => {
    const frames = { before: { id: 1, status: 'old' }, after: { id: 1, status: 'new', extra: true } };
    const drift = monthsOfDrift();
    await openReport('drift.html', { ...drift, findings: [finding({ frames }), ...drift.findings] });
    t.match(await page.locator('h2').allInnerTexts(), [
      'Breaking (6)',
      'Risky (25)',
      'Not checked (1)',
      'Additive',
    ]);
    await page.click('text=a value changed');
    t.same(await page.locator('.before:visible').allInnerTexts(), ['  "status": "old"']);
    t.same(await page.locator('.after:visible').allInnerTexts(), ['  "status": "new",', '  "extra": true']);
    await page.selectOption('#severity', 'additive');
    await page.fill('#search', 'f39');
    t.equal(await shown(), '11 of 431 findings');
  });

  await t.test('follows the light or dark setting', async (t) => {
    const background = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    };
    t.same([await background('light'), await background('dark')], ['rgb(255, 255, 255)', 'rgb(20, 23, 28)']);
  });

  await t.test('recorded text stays text, in HTML and in XML', async (t) => {
    const frame = { method: UNRULY, params: { threadId: UNRULY, [UNRULY]: '<!--<script>' } };
    for (const load of [
      () => openTimeline('unruly.html', [{ _note: UNRULY }, frame, delta('a', UNRULY)], '#L3'),
      () => openReport('unruly-report.html', saying(UNRULY)),
    ]) {
      await load();
      t.equal(await page.locator('img').count(), 0);
      t.match(await page.innerText('main'), '</script><img src=x');
    }
    const failure = await page.evaluate(
      (xml) =>
        new DOMParser().parseFromString(xml, 'text/xml').querySelector('parsererror, failure').textContent,
      formatJunit(outcome(saying(UNRULY)), {}),
    );
    t.match(failure, /^\s*<\/script><img .* &nbsp; /);
  });
});
