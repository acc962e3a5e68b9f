import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { saveRecording } from '../../harness/record/save/save.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { folder, golden, NEW } from '../support/cli.ts';
import { connect, stageFor } from '../support/codex.ts';

const original = () => readRecording(golden(NEW, '01-handshake-and-turn'));
const withEntries = (change) => {
  const recording = original();
  const [process] = recording.processes;
  process.entries = change(process.entries) ?? process.entries;
  return recording;
};
const indexOf = (entries, method, kind = 'server') =>
  entries.findIndex((entry) => entry.kind === kind && entry.frame.method === method);
const move = (entries, from, to) => {
  const times = entries.map((entry) => entry.t);
  entries.splice(to, 0, ...entries.splice(from, 1));
  entries.forEach((entry, at) => (entry.t = times[at]));
};
const linesOf = (file) => readFileSync(file, 'utf8').trimEnd().split('\n');

async function saved(t) {
  const file = join(folder(t), 'tape.jsonl');
  t.equal(await saveRecording(file, original()), 'new');
  return file;
}

t.test('jitter and races leave the file untouched', async (t) => {
  const file = await saved(t);
  const { mtimeMs } = statSync(file);
  const raced = withEntries((entries) => {
    move(entries, indexOf(entries, 'remoteControl/status/changed'), indexOf(entries, 'turn/started'));
    move(entries, indexOf(entries, 'thread/started'), indexOf(entries, 'turn/start', 'client'));
    entries.at(-1).note.unset = undefined;
    entries.forEach((entry, at) => (entry.t += 2 + at * 0.11));
  });
  t.equal(await saveRecording(file, raced), 'unchanged');
  t.equal(statSync(file).mtimeMs, mtimeMs);
});

t.test('a change of order or time that a client can tell is saved', async (t) => {
  const changes = {
    "a turn's frames swap": (entries) =>
      move(entries, indexOf(entries, 'item/completed'), indexOf(entries, 'item/started')),
    'the client no longer waits for the turn': (entries) =>
      move(
        entries,
        entries.findLastIndex(({ frame }) => frame?.method === 'turn/start'),
        indexOf(entries, 'turn/completed'),
      ),
    'a wait of three seconds': (entries) =>
      entries.slice(indexOf(entries, 'item/agentMessage/delta')).forEach((entry) => (entry.t += 3)),
    'a line is gone': (entries) => entries.toSpliced(indexOf(entries, 'item/agentMessage/delta'), 1),
    'a clock in another unit': (entries) =>
      void (entries[indexOf(entries, 'thread/started')].frame.params.thread.createdAt *= 1000),
    'another exit code': (entries) => void (entries.at(-1).note.exit = 1),
  };
  for (const [name, change] of Object.entries(changes))
    t.equal(await saveRecording(await saved(t), withEntries(change)), 'updated', name);
});

t.test('a field that is added to any frame changes that line and no other', async (t) => {
  const file = await saved(t);
  const text = readFileSync(file, 'utf8');
  const property = fc.asyncProperty(
    fc.nat(),
    fc.double({ min: 0, max: 0.2, noNaN: true }),
    async (pick, jitter) => {
      writeFileSync(file, text);
      const changed = withEntries((entries) => {
        const frames = entries.filter(({ frame }) => frame);
        frames[pick % frames.length].frame.added = true;
        move(entries, indexOf(entries, 'remoteControl/status/changed'), indexOf(entries, 'turn/started'));
        entries.forEach((entry, at) => (entry.t += at * jitter));
      });
      await saveRecording(file, changed);
      const before = text.trimEnd().split('\n');
      const different = linesOf(file).filter((line, at) => line !== before[at]);
      return different.length === 1 && different[0].includes('"added":true');
    },
  );
  await t.resolves(fc.assert(property, { seed: 13, numRuns: 40 }));
});

t.test('a temporary folder with a random name is no change, and any other name is', async (t) => {
  const asking = (path) =>
    withEntries((entries) => {
      entries[indexOf(entries, 'turn/start', 'client')].frame.params.input[0].text = `Read ${path}.`;
    });
  const cases = [
    ['/tmp/job-bRYIwf/a.md', '/tmp/job-1M37lG/a.md', 'unchanged'],
    ['/tmp/pytest-9/test_a0', '/tmp/pytest-10/test_a0', 'unchanged'],
    ['/tmp/job-bRYIwf/report.md', '/tmp/job-1M37lG/summary.md', 'updated'],
    ['/tmp/job', '/tmp/undefined', 'updated'],
    ['/srv/job-bRYIwf', '/srv/job-1M37lG', 'updated'],
  ];
  for (const [before, after, status] of cases) {
    const file = join(folder(t), 'tape.jsonl');
    await saveRecording(file, asking(before));
    t.equal(await saveRecording(file, asking(after)), status, after);
    if (status === 'updated') t.match(readFileSync(file, 'utf8'), `${basename(after)}.`);
  }
});

t.test("an estimate of tokens, which depends on this machine's paths, is no change", async (t) => {
  const file = join(folder(t), 'tape.jsonl');
  const withMoreTokens = (isChanged) => {
    const recording = readRecording(golden(NEW, '11-config-plan-compact'));
    for (const { frame } of recording.processes[0].entries) {
      const last = frame?.params?.tokenUsage?.last;
      if (last && isChanged(last)) last.totalTokens += 5;
    }
    return saveRecording(file, recording);
  };
  t.equal(await withMoreTokens(() => false), 'new');
  t.equal(await withMoreTokens(({ inputTokens }) => inputTokens === 0), 'unchanged');
  t.equal(await withMoreTokens(() => true), 'updated');
});

t.test('a new notification adds one line', async (t) => {
  const file = await saved(t);
  const before = linesOf(file);
  const added = withEntries((entries) =>
    entries.toSpliced(9, 0, { ...entries[9], kind: 'server', frame: { method: 'news', params: {} } }),
  );
  await saveRecording(file, added);
  t.same(
    linesOf(file).filter((line) => !line.includes('"news"')),
    before,
  );
});

t.test('real Codex says the same twice, and a change leaves the cursors of other lines alone', async (t) => {
  const file = join(folder(t), 'tape.jsonl');
  const script = [{ when: 'Wait', steps: [{ run: 'sleep 0.6; echo done' }, { say: 'Done' }] }];
  const record = async (limit) => {
    const stage = await stageFor(t, { script });
    const codex = await connect(stage, { meta: { files: undefined } });
    await codex.ask('Wait', { sandbox: 'danger-full-access' });
    await codex.request('config/read');
    await codex.request('thread/start', { cwd: folder(t) });
    const { backwardsCursor } = await codex.request('thread/list');
    await codex.request('thread/list', { cursor: backwardsCursor, sortDirection: 'asc', limit });
    return saveRecording(file, (await stage.finish()).recording);
  };
  t.same([await record(5), await record(5)], ['new', 'unchanged']);
  const [started, completed] = readRecording(file).processes[0].entries.filter(
    ({ frame }) => frame?.params?.item?.type === 'commandExecution',
  );
  t.ok(completed.t - started.t >= 0.3, "a command's wait is kept");

  const contents = () => linesOf(file).map((line) => line.replace(/,"_t":[\d.]+}$/, ''));
  const before = contents();
  t.equal(await record(6), 'updated');
  const changed = contents().filter((line) => !before.includes(line) && !line.includes('outputDelta'));
  t.same(changed, [before.find((line) => line.includes('"limit":5')).replace('"limit":5', '"limit":6')]);
});
