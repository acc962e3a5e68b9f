import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { packagePath } from '../../harness/files.ts';
import { isFrameEntry } from '../../harness/recording/format.ts';
import { readRecording } from '../../harness/recording/read.ts';
import { isServer } from '../../harness/tapes/player/processes.ts';
import { stringifyJson, valueAt } from '../../harness/wire/json.ts';
import { formatPath } from '../../harness/wire/path.ts';
import { tape } from '../support/cli.ts';
import { allGoldens, clientOn, playerOf } from '../support/replay.ts';

const servers = allGoldens().flatMap((file) => {
  const recording = readRecording(file);
  return recording.processes.filter(isServer).map((process, index) => ({
    name: `${relative(packagePath('recordings'), file)} #${index + 1}`,
    recording,
    process,
    number: index + 1,
    frames: process.entries.filter(isFrameEntry),
  }));
});

const framesBy = (entries, side) => entries.filter(({ kind }) => kind === side).map(({ frame }) => frame);
const texts = (frames) => frames.map((frame) => stringifyJson(frame));

t.test('a client that behaves as recorded gets every frame in its place in the file', async (t) => {
  for (const { name, recording, process, frames } of servers) {
    const { first, send, player } = playerOf(recording, { process });
    const wire = [...first, ...framesBy(frames, 'client').flatMap((frame) => [frame, ...send(frame).frames])];
    t.strictSame(texts(wire), texts(frames.map(({ frame }) => frame)), name);
    t.equal(player.awaited, undefined);
  }
});

t.test('by cause alone, an approval still holds back the rest of its turn', async (t) => {
  let approvals = 0;
  for (const { name, recording, process, frames } of servers) {
    const { first, send, relax } = playerOf(recording, { process });
    const heard = [...first, ...relax()];
    for (const frame of framesBy(frames, 'client')) {
      if (!frame.method) {
        const asked = heard.findLastIndex(({ id, method }) => method && id === frame.id);
        // Codex goes on while it waits for an attestation, which names no thread.
        const isApproval = heard[asked]?.params.threadId !== undefined;
        const ran = heard
          .slice(asked)
          .filter(({ method }) => /resolved|item\/completed|turn\/completed/.test(method));
        t.ok(asked >= 0 && !(isApproval && ran.length > 0), `${name}: approval ${frame.id}`);
        if (isApproval) approvals++;
      }
      heard.push(...send(frame).frames);
    }
    t.strictSame(texts(heard).sort(), texts(framesBy(frames, 'server')).sort(), name);
  }
  t.ok(approvals >= 4);
});

t.test('every golden replays in full through serve', async (t) => {
  for (const { name, recording, process, number, frames } of servers) {
    const server = tape(['serve', recording.path, '--process', String(number), '--stall-timeout', '60']);
    const client = clientOn(server);
    await client.follow(process);
    server.stdin.end();
    const recordedExit = process.entries.find(({ note }) => note?.exit)?.note.exit;
    t.equal((await server).exitCode, recordedExit ?? 0, name);
    t.strictSame(texts(client.heard).sort(), texts(framesBy(frames, 'server')).sort(), name);
  }
});

/** What a client may change freely, written out apart from the matcher's own tables. */
const VOLATILE = /^params\.(clientInfo\.version|cwd|cwds\[\d+\])$/;

function* mutations(value, path = []) {
  const withChild = (key, child) =>
    Array.isArray(value) ? value.with(key, child) : { ...value, [key]: child };
  if (path.length > 0) yield ['retype', path, typeof value === 'number' ? 'text' : 7];
  if (typeof value === 'string' && !VOLATILE.test(formatPath(path)) && !value.startsWith('redacted-secret')) {
    yield ['change', path, `${value}x`];
    if (value !== '') yield ['last character', path, value.slice(0, -1) + (value.endsWith('f') ? 'e' : 'f')];
  }
  if (typeof value === 'number') yield ['change', path, value + 1];
  if (typeof value === 'boolean') yield ['change', path, !value];
  if (typeof value !== 'object' || value === null) return;
  yield ['add', path, Array.isArray(value) ? [...value, 'added'] : { ...value, added: true }];
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (path.length === 0 && key === 'id') continue;
    const { [key]: _dropped, ...rest } = value;
    yield ['drop', [...path, key], Array.isArray(value) ? value.toSpliced(key, 1) : rest];
    for (const [how, where, child] of mutations(valueAt(value, key), [...path, key]))
      yield [how, where, withChild(key, child)];
  }
}

t.test('every change to a client frame fails, unless the field is volatile', async (t) => {
  const missed = [];
  let tried = 0;
  for (const { name, recording, process, frames } of servers) {
    const sent = framesBy(frames, 'client');
    for (const [index, frame] of sent.entries()) {
      for (const [how, path, mutant] of mutations(frame)) {
        if (formatPath(path) === 'params.clientInfo.version') continue;
        // A read may repeat, so one that has turned into another recorded read is no change.
        if (sent.some((other) => isDeepStrictEqual({ ...other, id: 0 }, { ...mutant, id: 0 }))) continue;
        const { finding } = playerOf(recording, { process }).send(...sent.with(index, mutant));
        if (!finding) missed.push(`${name}: ${frame.method} ${how} ${formatPath(path)}`);
        tried++;
      }
    }
  }
  t.strictSame(missed, []);
  t.ok(tried > 3000, `${tried} mutants`);
});
