import { readFileSync } from 'node:fs';
import t from 'tap';
import { inChromium } from '../support/browser.ts';
import { golden, NEW } from '../support/cli.ts';
import { finding, monthsOfDrift } from '../support/reports.ts';
import { TWO_THREADS } from '../support/timeline.ts';

const APPROVALS = golden(NEW, '02-approvals-and-tools');
const lineWith = (text) =>
  readFileSync(APPROVALS, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;
const DECLINE = `L${lineWith('"decision":"decline"')}`;

const DRIFT = monthsOfDrift();
DRIFT.findings.unshift(
  finding({
    message: 'item/completed now comes before the response to turn/steer',
    recording: 'recordings/0.147.0/a-recording-with-a-long-name.jsonl',
    line: 18,
    frames: { before: { diff: '@@\n-a\n+b\n' }, after: { diff: '@@\n-a\n+c\n', status: 'declined' } },
  }),
);

inChromium(t, 'reading the pages', async (t, { page, open, openTimeline, openReport, shown }) => {
  const texts = (selector) => page.locator(`${selector}:visible`).allInnerTexts();
  const controls = () => page.$$eval('input, select', (all) => all.map(({ value }) => value));
  const isInSight = (selector) =>
    page.$eval(`${selector} > summary`, async (summary) => {
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
      const { top } = summary.getBoundingClientRect();
      return top >= document.querySelector('header').getBoundingClientRect().bottom && top < innerHeight;
    });

  await t.test('a reload keeps the filters, the search and the linked row', async (t) => {
    await openTimeline('a.html', APPROVALS, `#${DECLINE}`);
    await page.selectOption('#kind', 'approval');
    await page.fill('#search', 'decision=decline');
    const before = [await controls(), await shown()];
    t.match(page.url(), new RegExp(`#L\\d+&search=decision%3Ddecline&kind=approval$|#search=`));
    await page.click(`.row a`);
    await page.reload();
    t.same([await controls(), await shown()], before);
    t.ok(await isInSight('.linked'));

    await open('a.html', `#${DECLINE}`);
    await page.selectOption('#kind', 'server');
    await page.reload();
    t.equal(await page.inputValue('#kind'), 'server');
    t.ok(await isInSight(`#${DECLINE}`));
  });

  await t.test('Back and Forward show the list that the filters say, from another page too', async (t) => {
    await openTimeline('two.html', TWO_THREADS);
    await page.selectOption('#thread', 'b');
    await page.locator('#search').pressSequentially('gone');
    const state = async () => [...(await controls()), await shown()];
    t.same(await state(), ['gone', '', '', 'b', '2 of 16 lines']);
    await open('a.html');
    await page.goBack();
    t.same(await state(), ['gone', '', '', 'b', '2 of 16 lines']);
    await page.goBack();
    t.same(await state(), ['', '', '', 'b', '4 of 16 lines']);
    await page.goBack();
    t.same(await state(), ['', '', '', '', '16 of 16 lines']);
    await page.goForward();
    t.same(await state(), ['', '', '', 'b', '4 of 16 lines']);
  });

  await t.test('search finds what is on screen, marks it, and says when there is nothing', async (t) => {
    const marksFor = async (text) => (await page.fill('#search', text), texts('mark'));
    await open('two.html');
    t.same(await marksFor('no response'), ['no response']);
    t.same(await marksFor('turn/start hello'), ['turn/start', 'Hello']);
    await open('a.html');
    t.same(await marksFor('decision=decline'), ['decision=decline']);
    t.same(
      await marksFor('"status": "declined"'),
      ['"status":"declined"'],
      'a closed row shows why it was found',
    );
    await page.click('.row .method');
    await page.click('.source .text');
    t.same(await texts('pre mark'), ['"status": "declined"']);
    t.notOk(await page.isVisible('#nothing'));
    await page.fill('#search', 'link to (this');
    t.match(await page.innerText('main'), /^No line matches/);
    await page.click('#nothing a');
    await page.waitForSelector('.row');
    t.equal(await page.inputValue('#search'), '');
  });

  await t.test(
    "the report's search skips its own labels, and its headings count what is shown",
    async (t) => {
      await openReport('drift.html', DRIFT);
      for (const label of ['link', 'whole frame']) {
        await page.fill('#search', label);
        t.same(
          [await shown(), await texts('h2'), await page.isVisible('#nothing')],
          ['0 of 431 findings', [], true],
        );
      }
      await page.fill('#search', 'risky 1');
      t.same(await texts('h2'), ['Risky (11)']);
      t.equal((await texts('mark')).length, 11);
      await page.fill('#search', '"status":"declined"');
      await page.click('.message:visible');
      await page.click('a:visible');
      await page.reload();
      t.same(await texts('td mark'), ['"status": "declined"']);
      t.same(await texts('.before'), ['+b\\n"'], 'a patch is compared line by line');
      await page.fill('#search', '');
      t.same([(await texts('h2'))[1], await texts('mark'), await texts('.excerpt')], ['Risky (25)', [], []]);
    },
  );

  await t.test('a patch is a coloured diff', async (t) => {
    for (const text of ['"fileChange"', 'turn/diff/updated']) {
      await open('a.html', `#L${lineWith(text)}`);
      const added = page.locator(`#R${lineWith(text)} .patch .added`);
      t.equal(await added.innerText(), '+one\n');
      t.equal(await added.evaluate((line) => getComputedStyle(line).color), 'rgb(22, 112, 47)');
    }
  });

  await t.test('a page that was made with a filter says so', async (t) => {
    t.equal(await page.locator('.part').count(), 0);
    await openTimeline('part.html', TWO_THREADS, '', ['--thread', '2']);
    t.match(await page.innerText('header'), 'Only a part of the recording: --thread 2');
  });

  await t.test('both pages fit 390 px, with the linked row clear of the header', async (t) => {
    await page.setViewportSize({ width: 390, height: 700 });
    const width = () => page.evaluate(() => document.documentElement.scrollWidth);
    await open('a.html', `#${DECLINE}`);
    t.same([await width(), await isInSight(`#${DECLINE}`), await isInSight('.row[open]')], [390, true, true]);
    await open('drift.html', '#F7');
    t.same([await width(), await isInSight('#F7')], [390, true]);
    t.ok((await page.locator('#F7 .message').boundingBox()).width > 300);
  });
});
