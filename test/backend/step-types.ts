// Nothing runs this file: `npm run typecheck` fails if a line that is marked here compiles.
import type { Step } from '../../harness/backend/script.ts';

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
