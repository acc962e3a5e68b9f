// npm run bench [-- PART-OF-A-ROW…]
import { createScratch } from '../../harness/codex/scratch.ts';
import { commands } from './commands.ts';
import { replay } from './replay.ts';
import { scaling } from './scaling.ts';

// It doubles the start of every Node process, which would flatter each ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

const filters = process.argv.slice(2);
const scratch = createScratch();

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(value < 10 ? 2 : 3));
const ratio = (value) => (value < 0.2 ? `${figure(1 / value)}x faster` : `${value.toFixed(2)}x`);

async function table(headings, rows) {
  const chosen = rows.filter(
    ([work]) => filters.length === 0 || filters.some((filter) => work.includes(filter)),
  );
  if (chosen.length === 0) return;
  console.log(`\n| ${[...headings, 'Ratio', 'Target', 'Peak MiB'].join(' | ')} |\n${'| --- '.repeat(6)}|`);
  for (const [work, measure, baseline, target, rounds] of chosen) {
    const samples = [[], []];
    // Taking turns, so that a busy spell hits both alike.
    for (let round = 0; round < rounds; round++) {
      for (const side of round % 2 ? [1, 0] : [0, 1]) samples[side].push(await [measure, baseline][side]());
    }
    const [ours, theirs] = samples.map((side) => median(side.map(({ ms }) => ms)));
    const memory = samples
      .map((side) => median(side.map(({ mib }) => mib)))
      .map((mib) => (mib ? mib.toFixed(0) : '-'));
    const verdict = target ? `${ratio(target)}${ours / theirs > target ? ', missed' : ''}` : '';
    console.log(
      `| ${[work, figure(ours), figure(theirs), ratio(ours / theirs), verdict, memory.join(' / ')].join(' | ')} |`,
    );
  }
}

await table(['Work', 'ms', 'Baseline ms'], await replay(scratch.root));
await table(['Work', 'ms', 'Baseline ms'], commands(scratch.root));
await table(['Work', 'Tenfold ms', 'Usual ms'], scaling(scratch.root));
