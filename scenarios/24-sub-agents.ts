import { scenario, type Step } from 'codex-tape';

const HELPER: Step[] = [{ run: 'cat geese.txt' }, { say: 'There are three.' }];

export default scenario(
  "A sub-agent works in a thread of its own, whose turns end inside its parent's",
  { files: { 'geese.txt': 'Three geese.\n' } },
  async ({ codex, model, step }) => {
    const thread = await codex.startThread({ approvalPolicy: 'never' });

    step('The parent starts a sub-agent and waits for it');
    model.reply(
      { agent: 'counter', task: 'Count the geese', steps: HELPER },
      { wait: 'counter' },
      { say: 'It found three.' },
    );
    await thread.runTurn('Have the geese counted');

    step('The same sub-agent gets a second task, and is then stopped');
    model.reply(
      { agent: 'counter', task: 'Count the ducks', steps: [{ say: 'There are none.' }] },
      { wait: 'counter' },
      { close: 'counter' },
      { say: 'It found no ducks.' },
    );
    await thread.runTurn('And the ducks?');

    step('An older model has another set of tools, and the client sees other items');
    const older = await codex.startThread({ model: 'gpt-5.5', approvalPolicy: 'never' });
    model.reply(
      { agent: 'counter', task: 'Count the geese', steps: [{ say: 'There are three.' }] },
      { wait: 'counter' },
      { close: 'counter' },
      { say: 'It found three.' },
    );
    await older.runTurn('Have the geese counted');
  },
);
