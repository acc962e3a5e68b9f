import t from 'tap';
import { resolveRelease } from '../../harness/codex/release.ts';
import { mergeFindings } from '../../harness/compare/merge.ts';
import { planOf } from '../../harness/drift/redrive/plan.ts';
import { redrive } from '../../harness/drift/redrive/redrive.ts';
import { judgeAgainst, runPlan } from '../../harness/drift/redrive/runner.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { golden, NEW } from '../support/cli.ts';
import { changedRelease, contextOf, record } from './support.ts';

// Real Codex runs behind a filter that makes one change. A re-drive must report that change, and only that.

const release = await resolveRelease(NEW);
const context = contextOf(release);
const shipped = (name) => readRecording(golden(NEW, name));

const greeting = await record(t, {}, async ({ codex, model }) => {
  await codex.request('model/list', {});
  model.reply({ say: ['Hel', 'lo'] });
  await (await codex.startThread()).runTurn('Say hello');
});
const slowCommand = await record(t, {}, async ({ codex, model }) => {
  model.reply({ run: 'sleep 1; echo late' }, { say: 'Done.' });
  await (await codex.startThread({ sandbox: 'danger-full-access' })).runTurn('Run it');
});

const CASES = new Map([
  [
    greeting,
    {
      none: [],
      threadInMilliseconds: ['breaking unit-changed'],
      turnInMilliseconds: ['breaking unit-changed'],
      itemInSeconds: ['breaking unit-changed'],
      lateResponse: ['breaking response-late'],
      lateStart: ['risky order-changed'],
      doubledResponse: ['breaking response-repeated'],
      noTextStream: ['breaking frame-removed'],
      wrappedText: ['breaking type-changed'],
      newError: ['breaking error-added'],
      newModality: ['risky value-added', 'additive catalogue-changed'],
      newDescriptions: ['additive catalogue-changed'],
    },
  ],
  [
    slowCommand,
    {
      noOutputStream: ['breaking frame-removed'],
      encodedOutput: ['risky value-changed'],
      renamedOutput: ['breaking field-removed', 'additive field-added'],
    },
  ],
  [
    shipped('22-processes'),
    { refusedCommand: ['breaking request-refused'], lostClientStreamName: ['breaking field-removed'] },
  ],
  [
    shipped('14-questions-and-client-tools'),
    { encodedArguments: ['breaking type-changed'], lostQuestionOptions: ['breaking field-removed'] },
  ],
  [shipped('15-client-held-tokens'), { lostRefreshReason: ['breaking field-removed'] }],
]);

for (const [recording, changes] of CASES) {
  const plan = planOf(recording);
  let control;
  for (const [change, expected] of Object.entries(changes)) {
    t.test(change, async (t) => {
      control ??= await runPlan(plan, context, release);
      const changed = await runPlan(plan, context, await changedRelease(t, change));
      const findings = mergeFindings(judgeAgainst(control, plan, recording.path)(changed).findings);
      const verdicts = new Set(findings.map(({ severity, rule }) => `${severity} ${rule}`));
      t.same([...verdicts].sort(), expected.toSorted(), findings.map(({ message }) => message).join('; '));
    });
  }
}

t.test('a change that holds in every run stands', async (t) => {
  const { findings } = await redrive(greeting, contextOf(await changedRelease(t, 'newError'), release));
  t.match(findings, [{ rule: 'error-added', message: /boom$/ }]);
});
