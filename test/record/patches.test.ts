import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { folder } from '../support/cli.ts';
import { connect, stageFor } from '../support/codex.ts';

const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
const add = (name, line) => patch(`*** Add File: ${name}`, `+${line}`);

const REFUSED = {
  'adds a file': { patch: add('mine.txt', 'theirs') },
  'moves a file onto it': {
    patch: patch('*** Update File: other.txt', '*** Move to: mine.txt', '@@', '-a', '+b'),
  },
  'runs as a command': { run: `cd sub && apply_patch <<'END'\n${add('../mine.txt', 'theirs')}END` },
};
const APPLIED = {
  'adds the same text': { patch: add('mine.txt', 'mine') },
  'updates a file': { patch: patch('*** Update File: other.txt', '@@', '-a', '+b') },
  'adds a new file': { patch: add('sub/new.txt', 'one') },
  'adds that file again': { patch: add('sub/new.txt', 'two') },
};

t.test(
  "a patch never overwrites another file of the user's, and those that it changes are named",
  async (t) => {
    const workspace = folder(t, { 'mine.txt': 'mine\n', 'other.txt': 'a\n', 'sub/.keep': '' });
    const script = [
      ...Object.entries(REFUSED).map(([when, step]) => ({ when, steps: [step] })),
      ...Object.entries(APPLIED).map(([when, step]) => ({ when, steps: [step, { say: 'Done' }] })),
    ];
    const stage = await stageFor(t, { workspace, script });
    const codex = await connect(stage);
    const ask = (prompt) => codex.ask(prompt, { approvalPolicy: 'never', sandbox: 'danger-full-access' });

    for (const prompt of Object.keys(REFUSED))
      t.match(
        await ask(prompt),
        { status: 'failed', error: { message: 'would overwrite mine.txt' } },
        prompt,
      );
    t.ok(existsSync(join(workspace, 'other.txt')));
    for (const prompt of Object.keys(APPLIED)) t.match(await ask(prompt), { status: 'completed' }, prompt);

    const read = (name) => readFileSync(join(workspace, name), 'utf8');
    t.same(['mine.txt', 'other.txt', 'sub/new.txt'].map(read), ['mine\n', 'b\n', 'two\n']);
    const { changedFiles, problems } = await stage.finish();
    t.same(changedFiles, ['other.txt', 'sub/new.txt']);
    t.match(problems[0], 'a scripted patch would overwrite mine.txt');
  },
);
