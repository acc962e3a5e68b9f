import t from 'tap';
import { Redactor } from '../../harness/redact/redactor.ts';
import { Privacy } from '../../harness/replay/match/privacy.ts';
import { PLANTED } from './planted.ts';

const privacy = new Privacy([]);
const fits = (recorded, live, bound?) => privacy.fill(recorded, live, bound)?.text === recorded;

t.test('every redacted text fits its original, with nothing known of what was hidden', async (t) => {
  const texts = Object.entries(PLANTED).flatMap(([kind, [text]]) => (kind.includes('temporary') ? [] : text));
  for (const text of [...texts, texts.join('\n')]) {
    const env = { DEPLOY_TOKEN: 'swordfish/and+chips' };
    const recorded = new Redactor({ envs: [env] }).text(text);
    t.ok(recorded === text || fits(recorded, text), recorded.slice(0, 60));
  }
});

t.test('a placeholder stands for one value, and for no more than that', async (t) => {
  t.same(privacy.fill('use redacted-secret-1 as redacted-user-1', 'use swordfish as root').fillings, [
    { kind: 'secret', placeholder: 'redacted-secret-1', value: 'swordfish' },
  ]);
  t.ok(fits('redacted-secret-1', 'a whole field of words'));
  t.ok(fits('redacted-secret-1 redacted-secret-1', 'a/b+cdef a%2Fb%2Bcdef'));
  t.ok(fits('hint: "redacted-secret-1".', 'hint: "must be at least 8".'));
  t.ok(fits('by redacted-user-1 in x/home/redacted-user-2', 'by Ann Lee in x/home/ann'));
  const wrong = [
    ['use "redacted-secret-1"', 'use "a" and "b"'],
    ['use redacted-secret-1', 'use swordfish and delete the rest'],
    ['use redacted-secret-1 now', 'use undefined now'],
    ['use redacted-secret-1 now', 'use  now'],
    ['use redacted-secret-1 now', 'use swordfish later'],
    ['Bearer redacted-secret-1', 'Bearer undefined'],
    ['redacted-secret-1 or redacted-secret-1', 'swordfish or haddock'],
    ['mail redacted-email-1@example.test', 'mail nobody'],
    ['open /home/user/a', 'open /etc/a'],
  ];
  for (const [recorded, live] of wrong) t.notOk(fits(recorded, live), live);
  t.notOk(fits('use redacted-secret-1', 'use swordfish', () => 'haddock'));
});

t.test('folders, ids and ports are left as the live text has them', async (t) => {
  t.equal(
    privacy.fill(
      '/workspace redacted-secret-1 in /tmp/of-redacted-user-1/run-3/a on localhost:4601',
      '/srv/my project swordfish in /scratch/t/of-ann/run-12/a on localhost:50123',
    ).text,
    '/srv/my project redacted-secret-1 in /scratch/t/of-redacted-user-1/run-12/a on localhost:50123',
  );
});

t.test("a finding hides the secret variables of the client's launches", async (t) => {
  const launched = new Privacy([]);
  launched.addLaunch({ MY_TOKEN: 'correcthorse', MODE: 'readonly' });
  t.equal(launched.hideText('use correcthorse readonly'), 'use <secret> readonly');
});
