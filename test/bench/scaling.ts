import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { NEW } from '../support/cli.ts';
import { SHAPES, strangers, write } from './inputs.ts';
import { tape } from './sides.ts';

/** Each row sets ten times the input against the usual size. Linear time gives a ratio of at most 10. */
export function scaling(folder) {
  const row = (work, run) => [work, () => run(10), () => run(1), 10, 1];
  const made = new Map();
  const input = (name, scale, lines) => {
    const key = `${name} ${scale}`;
    return made.get(key) ?? made.set(key, write(folder, key, lines(scale))).get(key);
  };

  const rows = Object.entries(SHAPES).flatMap(([shape, lines]) => {
    const file = (scale) => input(shape, scale, lines);
    const sent = (scale) =>
      input(`${shape} sent`, scale, (scale) =>
        firstProcess([...lines(scale)]).flatMap((line) => line._sent ?? []),
      );
    async function serve(scale) {
      const stdin = openSync(sent(scale), 'r');
      return tape(['serve', file(scale)], { stdin }).finally(() => closeSync(stdin));
    }
    return [
      row(`\`serve\`, ${shape}`, serve),
      row(`\`diff\`, ${shape}`, (scale) => tape(['diff', file(scale), file(scale)])),
      row(`\`redact\`, ${shape}`, (scale) =>
        tape(['redact', file(scale), '--out', join(folder, 'out.jsonl')]),
      ),
      row(`\`show\`, ${shape}`, (scale) => tape(['show', file(scale)])),
      row(`\`show --html\`, ${shape}`, (scale) =>
        tape(['show', file(scale), '--html', join(folder, 'out.html')]),
      ),
      row(`\`coverage\`, ${shape}`, (scale) => tape(['coverage', file(scale), '--codex', NEW])),
    ];
  });
  const pair = (scale) => ['a', 'b'].map((side) => input(side, scale, (scale) => strangers(scale, side)));
  return [
    ...rows,
    row('`diff`, nothing in common', (scale) => tape(['diff', ...pair(scale)], { expect: 1 })),
  ];
}

function firstProcess(lines) {
  const next = lines.findIndex((line, index) => index > 0 && line._meta);
  return next < 0 ? lines : lines.slice(0, next);
}
