import { scenario } from 'codex-tape';

export default scenario(
  'The model can type into a command that is still running',
  async ({ codex, model }) => {
    const thread = await codex.startThread({ approvalPolicy: 'never', sandbox: 'danger-full-access' });
    model.reply(
      { run: 'read name; echo "Hello, $name"', tty: true },
      { stdin: 'goose\n', waitMs: 20_000 },
      { say: 'It greeted the goose.' },
    );
    await thread.runTurn('Answer the prompt');
    await thread.waitFor('item/completed', { item: { type: 'commandExecution' } });
  },
);
