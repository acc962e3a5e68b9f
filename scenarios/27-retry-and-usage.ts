import { scenario } from 'codex-tape';

export default scenario(
  'A turn goes on after an error with willRetry, and each response reports its tokens',
  async ({ codex, model, step }) => {
    const thread = await codex.startThread();

    step('The stream breaks off, and Codex asks again');
    model.reply({ say: 'So far' }, { fail: 'disconnect' }, { say: 'Hello.' });
    await thread.runTurn('Say hello');

    step('Reasoning with no summary, as real accounts often get it, and its tokens');
    model.reply(
      { think: [] },
      { say: 'Goodbye.' },
      { usage: { input: 12_000, cached: 9_000, output: 700, reasoning: 640 } },
    );
    await thread.runTurn('Say goodbye');
  },
);
