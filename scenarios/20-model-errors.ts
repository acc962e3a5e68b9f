import { scenario, type JsonObject, type Step } from 'codex-tape';

const USAGE_LIMIT = {
  status: 429,
  body: { error: { type: 'usage_limit_reached', plan_type: 'plus' } },
  headers: { 'x-codex-primary-used-percent': '100', 'x-codex-primary-window-minutes': '300' },
};

const FAILURES: Record<string, Step[]> = {
  'The plan has run out': [{ http: USAGE_LIMIT }],
  'A rate limit in mid-stream': [
    { say: 'So far' },
    { fail: { code: 'rate_limit_exceeded', message: 'Slow down.' } },
  ],
  'The stream breaks off': [{ say: 'So far' }, { fail: 'disconnect' }],
  'The context is full': [{ fail: { code: 'context_length_exceeded', message: 'Too long.' } }],
};

export default scenario(
  'A model failure fails its turn, says why, and leaves the thread usable',
  { retries: false },
  async ({ codex, model, step }) => {
    const thread = await codex.startThread();
    for (const [failure, steps] of Object.entries(FAILURES)) {
      step(failure);
      model.reply(...steps);
      await thread.runTurn('Say hello');
    }

    step('The next turn compacts first. It is served, by another model and with remarks from the backend');
    const metadata = (event: JsonObject) => ({ event: { type: 'response.metadata', ...event } });
    model.reply(
      metadata({ headers: { 'openai-model': 'gpt-5.2' } }),
      metadata({ metadata: { openai_verification_recommendation: ['trusted_access_for_cyber'] } }),
      { say: 'Hello.' },
    );
    await thread.runTurn('Say hello');
  },
);
