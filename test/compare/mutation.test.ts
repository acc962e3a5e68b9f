import t from 'tap';
import { compareRecordings } from '../../harness/compare/compare.ts';
import { messagesOf } from '../../harness/conversation/conversation.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { golden, NEW, OLD } from '../support/cli.ts';
import { FIRST_TWELVE } from '../support/goldens.ts';

// Written out here rather than read from the product's tables, so that a row added there shows up as a miss.
const VOLATILE_VALUE =
  /(AtMs|\.(created|updated|recency|started|completed)At|durationMs|processId|userAgent|serverName|platform(Os|Family)|cliVersion|revision)$/;
const NOISE = 'item/commandExecution/outputDelta';
const RACING = /^(account\/(updated|login)|mcpServer|remoteControl|warning|configWarning|deprecationNotice)/;

const processes = [NEW, OLD].flatMap((version) =>
  FIRST_TWELVE.flatMap((name) =>
    readRecording(golden(version, name)).processes.map((process) => ({
      name: `${version}/${name}`,
      process,
    })),
  ),
);

function isFound(process, entries) {
  const alone = (entries) => ({ path: 'golden', processes: [{ ...process, entries }] });
  return compareRecordings(alone(process.entries), alone(entries)).length > 0;
}

function* places(value, path = []) {
  yield [path, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value)) yield* places(child, [...path, key]);
}

function edited(frame, path, edit) {
  const copy = { root: structuredClone(frame) };
  const keys = ['root', ...path];
  edit(
    keys.slice(0, -1).reduce((value, key) => value[key], copy),
    keys.at(-1),
  );
  return copy.root;
}

function mutationsOf(path, value, frame) {
  const name = path.join('.');
  const isEstimate = name.endsWith('last.totalTokens') && frame.params.tokenUsage.last.inputTokens === 0;
  const isPlain = typeof value !== 'object' || value === null;
  return Object.entries({
    drop:
      path.length > 0 &&
      ((parent, key) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key])),
    retype: path.length > 0 && ((parent, key) => (parent[key] = typeof value === 'boolean' ? 'yes' : true)),
    add:
      !isPlain &&
      ((parent, key) => (Array.isArray(value) ? parent[key].push('new') : (parent[key].brandNew = 1))),
    change:
      isPlain &&
      !VOLATILE_VALUE.test(name) &&
      !isEstimate &&
      ((parent, key) =>
        (parent[key] = { string: `x${value}`, number: value + 77, boolean: !value }[typeof value] ?? 0)),
  }).filter(([, edit]) => edit);
}

t.test('a golden equals itself', async (t) => {
  t.same(
    processes.filter(({ process }) => isFound(process, process.entries)),
    [],
  );
});

t.test('dropping, adding, retyping or changing any field is found', async (t) => {
  const tried = new Set();
  const missed = [];
  for (const { name, process } of processes) {
    for (const { entry, method, kind } of messagesOf(process)) {
      if (method === NOISE) continue;
      for (const [path, value] of places(entry.frame)) {
        // Every field of every kind of frame, once. The config has hundreds that are all alike.
        const field = path
          .join('.')
          .replace(/\.\d+/g, '[]')
          .replace(/^(result\.(config|origins)\.\w).*/, '$1');
        for (const [how, edit] of mutationsOf(path, value, entry.frame)) {
          const what = `${how} ${entry.kind} ${kind} ${method} ${entry.frame.params?.item?.type ?? ''} ${field}`;
          if (tried.has(what)) continue;
          tried.add(what);
          const mutant = { ...entry, frame: edited(entry.frame, path, edit) };
          if (!isFound(process, process.entries.with(process.entries.indexOf(entry), mutant)))
            missed.push(`${name}:${entry.line} ${what}`);
        }
      }
    }
  }
  t.same(missed, []);
  t.ok(tried.size > 3000, `${tried.size} mutants`);
});

t.test('dropping any frame is found', async (t) => {
  const missed = processes.flatMap(({ name, process }) =>
    messagesOf(process)
      .filter(
        ({ entry, method }) =>
          method !== NOISE &&
          !isFound(
            process,
            process.entries.filter((other) => other !== entry),
          ),
      )
      .map(({ entry }) => `${name}:${entry.line}`),
  );
  t.same(missed, []);
});

t.test('swapping two frames whose order is fixed is found', async (t) => {
  const missed = [];
  let tried = 0;
  for (const { name, process } of processes) {
    const { entries } = process;
    const swap = (a, b) => {
      tried++;
      const swapped = entries.with(entries.indexOf(a.entry), b.entry).with(entries.indexOf(b.entry), a.entry);
      if (!isFound(process, swapped)) missed.push(`${name}:${a.entry.line} ${a.method} and ${b.method}`);
    };
    const messages = messagesOf(process);
    const ordered = messages.filter(
      ({ entry, kind, method }) =>
        entry.kind === 'server' && kind !== 'response' && method !== NOISE && !RACING.test(method),
    );
    const threadOf = ({ entry: { frame } }) => frame.params.threadId ?? frame.params.thread?.id;
    for (const [index, b] of ordered.entries()) {
      const a = ordered[index - 1];
      // A declined item ends while its thread stops waiting, and 0.147.0 sends the two in either order.
      if (a?.method === 'thread/status/changed' && b.entry.frame.params.item?.status === 'declined') continue;
      if (a && (!threadOf(a) || !threadOf(b) || threadOf(a) === threadOf(b))) swap(a, b);
    }
    for (const request of messages) if (request.response) swap(request, request.response);
  }
  t.same(missed, []);
  t.ok(tried > 500, `${tried} swaps`);
});
