// A replay with edits gives the client what real Codex with the same edits gives.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import t from 'tap';
import { openTape } from '../../harness/index.ts';
import { folder, NEW } from '../support/cli.ts';

const cwd = folder(t);
const model = [
  {
    when: 'first',
    steps: [{ say: ['On ', 'it'] }, { run: 'true', escalate: 'To ask' }, { say: 'Declined' }],
  },
  { when: 'second', steps: [{ think: 'Hm' }, { say: ['Good', 'bye'] }] },
];

const REQUESTS = ['account/read', 'thread/start', 'turn/start'];
/** The client waits for these, so they cannot be dropped. */
const NEEDED = ['turn/completed', 'item/commandExecution/requestApproval'];
const OTHERS = ['turn/started', 'item/started', 'item/completed', 'item/agentMessage/delta'];
const STATES = ['thread/status/changed', 'thread/tokenUsage/updated'];

/** Codex keeps the order of the frames within each of these groups, and not between them. */
function groupOf(method) {
  if (method === undefined || REQUESTS.includes(method)) return 'responses';
  return /^(?:turn|item)\//.test(method) ? 'turn' : STATES.includes(method) ? method : undefined;
}

const nth = fc.option(fc.integer({ min: 1, max: 2 }), { nil: undefined });
const placeAt = (methods) =>
  fc.record({ at: fc.constantFrom(...methods), nth }).chain((place) => {
    const where = fc.constantFrom(undefined, { item: { type: 'agentMessage' } });
    return /^item\/\w+$/.test(place.at)
      ? where.map((part) => ({ ...place, where: part }))
      : fc.constant(place);
  });
const anywhere = placeAt([...REQUESTS, ...NEEDED, ...OTHERS, ...STATES]);

const added = (at, method) => ({ method, params: { at, threadId: '$threadId', turnId: '$turnId' } });
const additions = (at) =>
  fc.subarray([added(at, 'edited/note'), { id: 'edited', ...added(at, 'edited/request') }], { minLength: 1 });

const edit = fc.oneof(
  fc.tuple(anywhere, fc.constantFrom(null, 'x', [1], { a: 1 })).map(([place, edited]) => ({
    ...place,
    merge: { edited },
  })),
  placeAt(REQUESTS).map((place) => ({ ...place, error: { code: -32603, message: 'edited' } })),
  placeAt([...OTHERS, ...STATES]).map((place) => ({ ...place, drop: true })),
  fc
    .tuple(anywhere, fc.constantFrom('before', 'after'))
    .chain(([place, side]) => additions(place.at).map((frames) => ({ ...place, [side]: frames }))),
);
const lastEdit = anywhere.chain(({ at, nth = 1 }) =>
  fc.constantFrom(
    { at, nth, before: [added(at, 'edited/holding')], hold: 'here' },
    { at, nth, after: [{ stderr: 'edited' }] },
    { at, nth, after: [{ exit: 3 }] },
  ),
);
const editLists = fc.tuple(fc.array(edit, { minLength: 2, maxLength: 5 }), lastEdit).map((all) => all.flat());

/** Runs two turns. It declines what it is asked, releases a hold, and gives up when a request fails twice. */
async function converse(tape) {
  const server = execa(tape.path, ['app-server'], { cwd, reject: false });
  const send = (frame) => server.stdin.write(`${JSON.stringify(frame)}\n`);
  const lines = server[Symbol.asyncIterator]();
  const heard: Record<string, unknown[]> = {};
  const log = (method, entry) => groupOf(method) && (heard[groupOf(method)] ??= []).push(entry);
  let [lastId, endedTurns] = [0, 0];
  let hasAccount = false;
  let releasing = Promise.resolve();

  async function next() {
    const { value, done } = await lines.next();
    if (done) throw new Error('gone');
    const frame = JSON.parse(value);
    const at = frame.params?.at ?? frame.method;
    log(at, frame);
    hasAccount ||= frame.method === 'account/updated';
    if (frame.method === 'turn/completed') endedTurns++;
    if (frame.method && 'id' in frame) send({ id: frame.id, result: { decision: 'decline' } });
    if (frame.method === 'edited/holding') {
      releasing = tape.waitFor({ hold: 'here' }).then(() => {
        log(at, 'released');
        return tape.release('here');
      });
    }
    return frame;
  }

  async function request(method, params, tries = 2) {
    send({ id: ++lastId, method, params });
    let frame;
    do frame = await next();
    while (frame.method || frame.id !== lastId);
    if (frame.result) return frame.result;
    if (tries === 1) throw new Error('refused');
    return request(method, params, tries - 1);
  }

  const outcome = await (async () => {
    await request('initialize', { clientInfo: { name: 'test', version: '1' } });
    // Codex sends this in its own time, and a finding's hint names the methods that have come.
    while (!hasAccount) await next();
    await request('account/read', {}, 1).catch(() => {});
    const { thread } = await request('thread/start', { cwd, approvalPolicy: 'on-request' });
    for (const [index, text] of ['first', 'second'].entries()) {
      await request('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] });
      while (endedTurns === index) await next();
    }
    return 'done';
  })().catch(({ message }) => message);
  await releasing;
  server.stdin.end();
  while (await next().catch(() => false));
  const { exitCode, stderr } = await server;
  return { outcome, exitCode, stderr: stderr.match(/^edited$/gm), heard };
}

/** What a client got from one tape, without the values that each run makes up. */
async function experience(name, options) {
  const tape = await openTape(join(cwd, name), { model, codex: NEW, ...options });
  const { heard, ...rest } = await converse(tape);
  const verdict = await tape.verify().catch(({ message }) => message.replaceAll(join(cwd, name), ''));
  // Where an edit ends the server, only the order within its own group says what came before the end.
  const groups = rest.exitCode === 3 ? [groupOf(options.edits.at(-1).at)] : Object.keys(heard).sort();
  const ids = new Map();
  const text = JSON.stringify(
    groups.map((group) => heard[group]),
    (key, value) => (/At$|Ms$|^(?:userAgent|codexHome|path|backendOrigin)$/.test(key) ? typeof value : value),
  ).replace(/[\da-f]{8}-[\da-f-]{27}/g, (id) => ids.get(id) ?? ids.set(id, `id-${ids.size}`).get(id));
  const isUnused = rest.exitCode === 3 && /\[edit-unused\]/.test(verdict);
  return { ...rest, verdict: isUnused ? undefined : verdict, frames: JSON.parse(text) };
}

t.test('a replay with edits gives the client what real Codex with the same edits gives', async (t) => {
  t.match(await experience('plain.jsonl', { record: 'all' }), { outcome: 'done', verdict: undefined });
  const outcomes = new Set();

  for (const [index, edits] of fc.sample(editLists, { seed: 1, numRuns: 12 }).entries()) {
    const name = `${index}.jsonl`;
    const real = await experience(name, { edits, record: 'all' });
    outcomes.add(real.outcome);
    t.strictSame(await experience('plain.jsonl', { edits, record: 'none' }), real, JSON.stringify(edits));
    if (real.verdict || !existsSync(join(cwd, name))) continue;
    t.strictSame(await experience(name, { edits, record: 'none' }), real, 'recorded with these edits');
    t.notMatch(readFileSync(join(cwd, name), 'utf8'), 'edited', 'which were not saved');
  }
  t.strictSame(outcomes, new Set(['done', 'refused', 'gone']));
});
