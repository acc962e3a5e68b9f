import { scenario } from 'codex-tape';

export default scenario(
  'A plan that is proposed in Plan mode is an item, and the default mode carries it out',
  { capabilities: { experimentalApi: true } },
  async ({ codex, model, step }) => {
    await codex.request('collaborationMode/list', {});
    const thread = await codex.startThread();
    const inMode = (mode: string) => ({ collaborationMode: { mode, settings: { model: 'gpt-5.5' } } });

    step('Plan mode');
    model.reply({ say: 'Here is a plan.' }, { propose: ['- Dig a pond\n', '- Add geese\n'] });
    await thread.runTurn('Plan a pond', inMode('plan'));

    step('Back in the default mode');
    model.reply({ say: 'Digging.' });
    await thread.runTurn('Implement the plan', inMode('default'));
  },
);
