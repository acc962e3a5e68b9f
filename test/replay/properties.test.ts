import fc from 'fast-check';
import t from 'tap';
import { HELLO, lines, playerOf, recordingOf, sentIn, uuid } from '../support/replay.ts';

const holds = (t, property, numRuns = 150) =>
  t.doesNotThrow(() => fc.assert(property, { seed: 13, numRuns }));

/** The lines of each thread. A turn may ask for an approval, and may be followed by a read. */
const threads = fc
  .array(fc.array(fc.record({ asks: fc.boolean(), reads: fc.boolean() }), { minLength: 1, maxLength: 3 }), {
    minLength: 1,
    maxLength: 4,
  })
  .map((plans) =>
    plans.map((turns, at) => {
      const thread = at + 1;
      const threadId = uuid(thread);
      const turnLines = turns.flatMap(({ asks, reads }, turn) => {
        const id = thread * 100 + turn * 10;
        const approval = lines
          .approval(thread)
          .map((line) => (line._sent ? { _sent: { ...line._sent, id } } : { ...line, id }));
        return [
          ...lines.turn(id + 1, thread, `prompt ${id}`, { middle: asks ? approval : [] }),
          ...(reads ? lines.call(id + 2, 'thread/read', { threadId, turn }, { threadId, turn }) : []),
        ];
      });
      return [...lines.thread(thread, thread, { model: `model ${thread}` }), ...turnLines];
    }),
  );

const choices = fc.array(fc.nat(), { minLength: 1, maxLength: 40 });

/** Merges lists in the order that the choices give, and keeps the order within each. */
function interleave(lists, picks) {
  const rest = lists.map((list) => [...list]);
  const merged = [];
  for (let open; (open = rest.filter((list) => list.length > 0)).length > 0;) {
    merged.push(open[picks[merged.length % picks.length] % open.length].shift());
  }
  return merged;
}

const record = (recorded) => recordingOf([lines.meta(), ...lines.handshake(), ...recorded]);

function started(recording, options) {
  const playing = playerOf(recording, options);
  playing.send(HELLO);
  return playing;
}

const textsOf = (frames) => frames.map((frame) => JSON.stringify(frame));

t.test(
  'however threads were interleaved, and however they are now, each gets its own frames in order',
  async (t) => {
    holds(
      t,
      fc.property(threads, choices, choices, (byThread, then, now) => {
        const { send, relax, player } = started(record(interleave(byThread, then)));
        const { frames, finding } = send(...interleave(byThread.map(sentIn), now));
        const heard = textsOf([...frames, ...relax()]);
        const owed = byThread.map((own) => textsOf(own.filter((line) => !line._sent)));
        const isInOrder = (own) => heard.filter((text) => own.includes(text)).join() === own.join();
        return !finding && !player.awaited && heard.length === owed.flat().length && owed.every(isInOrder);
      }),
    );
  },
);

t.test('a client that leaves out any one frame fails', async (t) => {
  holds(
    t,
    fc.property(threads, choices, fc.nat(), (byThread, now, pick) => {
      const { send, player } = started(record(byThread.flat()));
      const sent = interleave(byThread.map(sentIn), now);
      const { finding } = send(...sent.toSpliced(pick % sent.length, 1));
      return finding !== undefined || player.awaited !== undefined;
    }),
  );
});

t.test('a client that tries a refused request again gets all that was recorded', async (t) => {
  holds(
    t,
    fc.property(threads, choices, fc.nat(), (byThread, now, pick) => {
      const { send, relax, player } = started(record(byThread.flat()));
      const sent = interleave(byThread.map(sentIn), now);
      const requests = sent.filter(({ method }) => method);
      const at = sent.indexOf(requests[pick % requests.length]);
      const before = send(...sent.slice(0, at));
      const released = player.answeredElsewhere(sent[at]);
      const after = send(...sent.slice(at));
      const heard = before.frames.length + released.length + after.frames.length + relax().length;
      return (
        !before.finding && !after.finding && !player.awaited && heard === byThread.flat().length - sent.length
      );
    }),
  );
});

t.test('players that share a plan do not disturb each other', async (t) => {
  holds(
    t,
    fc.property(threads, choices, choices, (byThread, first, second) => {
      const { newPlayer } = playerOf(record(byThread.flat()));
      const scripts = [first, second].map((picks) => [HELLO, ...interleave(byThread.map(sentIn), picks)]);
      const alone = scripts.map((script) =>
        textsOf(playerOf(record(byThread.flat())).send(...script).frames),
      );
      const players = scripts.map(() => newPlayer());
      const together = [[], []];
      for (const at of scripts[0].keys()) {
        for (const side of [0, 1])
          together[side].push(...textsOf(players[side].send(scripts[side][at]).frames));
      }
      return JSON.stringify(together) === JSON.stringify(alone);
    }),
  );
});

function accepts(recorded, live) {
  const { send } = started(record(lines.call(1, 'test/echo', { text: recorded })));
  return !send({ id: 1, method: 'test/echo', params: { text: live } }).finding;
}

const LOWER = 'abcdefghijklmnopqrstuvwxyz0123456789';
const MIXED = `${LOWER}ABCDEFGHIJKLMNOPQRSTUVWXYZ`;
const random = (alphabet, length) =>
  fc.noBias(fc.string({ unit: fc.constantFrom(...alphabet), minLength: length, maxLength: length }));

const NAMES = {
  "Node's mkdtemp": random(MIXED, 6).map((part) => `job-${part}`),
  "Python's tempfile": random(`${LOWER}_`, 8).map((part) => `tmp${part}`),
  "Rust's tempfile": random(MIXED, 6).map((part) => `.tmp${part}`),
  "Go's TempDir": fc.nat().map((number) => `TestJob${number}`),
  mktemp: random(MIXED, 10).map((part) => `tmp.${part}`),
  nanoid: random(`${MIXED}_-`, 21),
  'a clock': fc
    .date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true })
    .map((date) => `${date.toISOString().replaceAll(':', '-')}.log`),
  'a UUID': fc.noBias(fc.uuid({ version: 4 })),
};

for (const [maker, names] of Object.entries(NAMES)) {
  t.test(`a name from ${maker} may differ, and the file below it may not`, async (t) => {
    holds(
      t,
      fc.property(
        names,
        names,
        (a, b) =>
          accepts(`Read /tmp/${a}/in.md`, `Read /tmp/${b}/in.md`) &&
          !accepts(`/tmp/${a}/in.md`, `/tmp/${b}/out.md`),
      ),
      50,
    );
  });
}
