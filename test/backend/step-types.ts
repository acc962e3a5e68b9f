// Nothing runs this file: `npm run typecheck` fails if a line that is marked here compiles.
import type { Step, TapeOptions } from '../../harness/index.ts';

export const steps: Step[] = [
  { run: 'ls', escalate: 'why', optional: true },
  { agent: 'helper', task: 'Count', steps: [{ say: 'Three' }] },
  // @ts-expect-error two verbs
  { say: 'a', run: 'ls' },
  // @ts-expect-error two verbs in the script of a sub-agent
  { agent: 'helper', task: 'Count', steps: [{ gate: 'g', think: 'a' }] },
  // @ts-expect-error an option of another verb
  { say: 'a', escalate: 'why' },
];

// @ts-expect-error two verbs in a script that is given inline
export const options: TapeOptions = { model: [{ steps: [{ say: 'a', patch: 'b' }] }] };
