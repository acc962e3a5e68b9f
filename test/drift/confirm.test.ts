import fc from 'fast-check';
import t from 'tap';
import { confirm, confirmOnOwnRelease } from '../../harness/drift/confirm.ts';

const FINDINGS = {
  x: { rule: 'value-changed', severity: 'risky', message: 'x' },
  o: { rule: 'order-changed', severity: 'risky', message: 'o' },
  '!': { rule: 'no-start', severity: 'breaking', message: '!' },
};

/** Plays the runs of a pattern in a circle. A letter is a finding, `.` a clean run, and `!` a run that fails. */
function runsOf(pattern) {
  const next = async () => {
    const mark = pattern[next.count++ % pattern.length];
    return { findings: mark === '.' ? [] : [FINDINGS[mark]], failure: mark === '!' ? 'no start' : undefined };
  };
  next.count = 0;
  return next;
}

async function confirmed(release, control) {
  const [runRelease, runControl] = [runsOf(release), runsOf(control)];
  const result = await confirm({ runRelease, runControl, controlRuns: 1 });
  const messages = result.findings.map(({ message }) => message);
  return { ...result, messages, runs: [runRelease.count, runControl.count] };
}

t.test('a clean release takes two runs, and a steady finding one more of the control', async (t) => {
  t.has(await confirmed('.', '.'), { runs: [2, 0], unconfirmed: undefined });
  const { messages, runs } = await confirmed('x', '.');
  t.same([messages, runs], [['x'], [2, 1]]);
});

t.test('a clean run does not erase a finding, wherever it comes', async (t) => {
  for (const pattern of ['.xxxx', 'x.xxx']) {
    const { messages, findings } = await confirmed(pattern, '.');
    t.same(messages, ["x (intermittent: in 4 of 5 runs, and in none of the control's 20)"]);
    t.same(findings[0].intermittent, { seen: 4, runs: 5, controlRuns: 20 });
  }
});

t.test('a run that fails does not count against a finding, or for a pass', async (t) => {
  t.ok((await confirmed('x!xxxx', '.')).messages.includes('x'));
  t.match(await confirmed('!', '!'), { unconfirmed: 'no run reached its end: no start' });
});

t.test('a race that the control has too is no finding, even if it is rare there', async (t) => {
  t.same((await confirmed('o.', `${'.'.repeat(15)}o`)).messages, []);
  t.same((await confirmed('o', '..o')).messages, []);
});

t.test('a difference that comes seldom gets more runs, and is listed if they do not settle it', async (t) => {
  t.match((await confirmed('x...', '.')).messages, [/in 4 of 15 runs, and in none of the control's 30/]);
  const { messages, tooRare } = await confirmed(`x${'.'.repeat(20)}`, '.');
  t.same(messages, []);
  t.match(tooRare, [{ reason: /too rare to tell from a race: x .*in 1 of 15 runs/, substantial: false }]);
});

t.test('a race of any frequency on both sides hardly ever gives a finding', async (t) => {
  const draws = fc.sample(fc.noBias(fc.nat(999)), { numRuns: 20_011, seed: 1 });
  let drawn = 0;
  for (const share of [20, 50, 100, 200, 400]) {
    const run = async () => ({ findings: draws[drawn++ % draws.length] < share ? [FINDINGS.o] : [] });
    let wrong = 0;
    for (let check = 0; check < 300; check++) {
      wrong += (await confirm({ runRelease: run, runControl: run, controlRuns: 1 })).findings.length;
    }
    t.ok(wrong <= 6, `${wrong} of 300 checks, for a race in ${share / 10}% of runs`);
  }
});

t.test('what the control always shows too is told apart from a race', async (t) => {
  t.same((await confirmed('o', 'o')).onControl, [FINDINGS.o]);
});

t.test('on the very release of a golden, only what comes every time is a finding', async (t) => {
  t.same(await confirmOnOwnRelease(runsOf('x')), [FINDINGS.x]);
  t.same(await confirmOnOwnRelease(runsOf('!')), [FINDINGS['!']]);
  t.same(await confirmOnOwnRelease(runsOf('!xxx')), [FINDINGS.x]);
  t.same(await confirmOnOwnRelease(runsOf('oooo.')), []);
  t.same(await confirmOnOwnRelease(runsOf('!!.')), []);
});
