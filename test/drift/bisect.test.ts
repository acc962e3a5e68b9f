import t from 'tap';
import { bisect, bisectEach } from '../../harness/drift/bisect.ts';

const VERSIONS = Array.from({ length: 20 }, (_, minor) => `0.${minor}.0`);
const RANGE = { good: '0.0.0', bad: '0.19.0' };

const brokenFrom =
  (first, unusable = []) =>
  async (version) =>
    unusable.includes(version)
      ? { skipped: 'no binary' }
      : { findings: VERSIONS.indexOf(version) >= first ? [{ message: version }] : [] };

t.test('finds the first bad release wherever it is, in few tries', async (t) => {
  for (let first = 1; first < VERSIONS.length; first++) {
    let tries = 0;
    const { version, findings } = await bisect(
      VERSIONS,
      RANGE,
      (version) => (tries++, brokenFrom(first)(version)),
    );
    t.same([version, findings[0].message, tries <= 7], [VERSIONS[first], VERSIONS[first], true]);
  }
});

t.test('names the releases that could not be judged only where they may be the first', async (t) => {
  t.match(await bisect(VERSIONS, RANGE, brokenFrom(10, ['0.10.0'])), {
    version: '0.11.0',
    unsure: ['0.10.0'],
  });
  t.same((await bisect(VERSIONS, RANGE, brokenFrom(3, ['0.10.0']))).unsure, []);
});

t.test('refuses ends that are not what they are said to be', async (t) => {
  await t.rejects(bisect(VERSIONS, RANGE, brokenFrom(0)), /0\.0\.0 breaks it already/);
  await t.rejects(bisect(VERSIONS, RANGE, brokenFrom(99)), /0\.19\.0 does not break/);
  await t.rejects(bisect(VERSIONS, { good: '0.5.0', bad: '0.4.0' }, brokenFrom(1)), /must be older/);
});

t.test('each finding gets its own first release, and no release is tried twice', async (t) => {
  const starts = { old: 0, unread: 2, alsoUnread: 2, refused: 15 };
  const tried = [];
  const { culprits, already } = await bisectEach(VERSIONS, RANGE, async (version) => {
    tried.push(version);
    const methods = Object.keys(starts).filter((method) => VERSIONS.indexOf(version) >= starts[method]);
    return {
      findings: methods.map((method) => ({ rule: 'rule', method, message: `${method} in ${version}` })),
    };
  });
  t.same(
    culprits.map(({ findings }) => findings.map(({ message }) => message)),
    [['unread in 0.2.0', 'alsoUnread in 0.2.0'], ['refused in 0.15.0']],
  );
  t.match(already, [{ method: 'old' }]);
  t.equal(new Set(tried).size, tried.length);
});

t.test('a release that was checked in part does not clear a finding that it lacks', async (t) => {
  const [early, late] = ['early', 'late'].map((method) => ({ rule: 'rule', method }));
  const { culprits } = await bisectEach(VERSIONS, RANGE, async (version) => {
    const index = VERSIONS.indexOf(version);
    if (index === 10) return { findings: [early], gaps: ['always', 'a turn did not run'] };
    return { findings: index === 0 ? [] : index < 10 ? [early] : [early, late], gaps: ['always'] };
  });
  t.match(culprits, [{ version: '0.1.0' }, { version: '0.11.0', unsure: ['0.10.0'] }]);
});
