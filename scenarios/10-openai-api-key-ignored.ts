import { scenario } from 'codex-tape';

export default scenario(
  'OPENAI_API_KEY is not a login: a turn gets the same 401 with it as without',
  { account: 'none', retries: false },
  async ({ codex, launch, step }) => {
    step('With no key');
    await (await codex.startThread()).runTurn('Say hello');

    const keyed = await launch({
      account: 'none',
      retries: false,
      env: { OPENAI_API_KEY: 'sk-made-up-for-this-scenario-0000' },
    });
    step('With a key in the environment');
    await (await keyed.startThread()).runTurn('Say hello');
  },
);
