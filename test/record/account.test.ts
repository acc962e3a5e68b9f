import { join } from 'node:path';
import t from 'tap';
import { loadAccount } from '../../harness/backend/account-file.ts';
import { entriesOf } from '../../harness/recording/format.ts';
import { folder, NEW, OLD } from '../support/cli.ts';
import { connect, play, stageFor } from '../support/codex.ts';

for (const version of [OLD, NEW]) {
  t.test(`a client on ${version} is told what a real user's client is told`, async (t) => {
    const stage = await stageFor(t, { version });
    const codex = await connect(stage);
    t.equal((await codex.request('config/read')).config.model_provider, null);
    t.equal((await codex.request('thread/start')).modelProvider, 'openai');
    t.match(await codex.ask('Hello'), { status: 'completed' });
    const { recording } = await stage.finish();
    t.same(
      entriesOf(recording).flatMap(({ note }) => note?.stderr ?? []),
      [],
    );
  });

  t.test(`${version} turns a plan, limits and credits into frames`, async (t) => {
    const limits = { primary: { usedPercent: 97, windowMinutes: 60 }, secondary: null };
    const account = { type: 'chatgpt', plan: 'enterprise', limits, credits: { balance: 12.5 } };
    const stage = await stageFor(t, { version, account });
    const codex = await connect(stage);
    const snapshot = {
      primary: { usedPercent: 97, windowDurationMins: 60 },
      secondary: null,
      credits: { hasCredits: true, unlimited: false, balance: '12.5' },
    };
    t.has(await codex.request('account/read'), { account: { type: 'chatgpt', planType: 'enterprise' } });
    t.has(await codex.request('account/rateLimits/read'), { rateLimits: snapshot });
    t.match(await codex.ask('Hello'), { status: 'completed' });
    t.has(await codex.notified('account/rateLimits/updated'), { rateLimits: snapshot });
    t.has(await codex.request('account/read', { refreshToken: true }), {
      account: { planType: 'enterprise' },
    });
    t.same((await stage.finish()).egress, []);
  });

  t.test(`${version} takes an API key, or no login`, async (t) => {
    const withKey = await connect(await stageFor(t, { version, account: { type: 'apiKey' } }));
    t.has(await withKey.request('account/read'), { account: { type: 'apiKey' } });
    t.match(await withKey.ask('Hello'), { status: 'completed' });
    t.has(await withKey.notified('account/rateLimits/updated'), { rateLimits: { primary: null } });

    const loggedOut = await connect(await stageFor(t, { version, account: { type: 'none' } }));
    t.has(await loggedOut.request('account/read'), { account: null, requiresOpenaiAuth: true });
  });
}

t.test('each home of a scenario has its own account', async (t) => {
  const run = await play({ account: { type: 'chatgpt', plan: 'pro' } }, async ({ codex, launch }) => {
    const other = await launch({ account: { type: 'chatgpt', plan: 'free' } });
    t.has(await codex.request('account/rateLimits/read'), { rateLimits: { planType: 'pro' } });
    t.has(await other.request('account/rateLimits/read'), { rateLimits: { planType: 'free' } });
  });
  t.equal(run.failure, undefined);
});

t.test('a bad account is refused with its place', async (t) => {
  const root = folder(t, {
    'good.json': '\uFEFF{\r\n"type": "apiKey"\r\n}\r\n',
    'bad.json': '{\n"type": "chatgpt",\n"limits": {\n"primary": {"usedPercent": 5, "windowMins": 5}}}',
  });
  t.same(await loadAccount(join(root, 'good.json')), { type: 'apiKey' });
  await t.rejects(loadAccount(join(root, 'bad.json')), {
    message: /bad\.json:4: unknown key limits\.primary\.windowMins/,
    hint: /Did you mean windowMinutes/,
  });
  await t.rejects(loadAccount({ type: 'api' }), { message: /^account\.type has an unknown value/ });
});
