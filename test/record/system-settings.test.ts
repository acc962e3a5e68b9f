import t from 'tap';
import { folder } from '../support/cli.ts';
import { connect, stageFor } from '../support/codex.ts';

const CONFIG =
  '[features]\nrespect_system_proxy = true\nsystem_proxy_fallback = true\n[windows]\nsandbox = "elevated"\n';
const FLAGS = [
  '--enable',
  'respect_system_proxy',
  '-c',
  'features.system_proxy_fallback=true',
  '-c',
  'windows.sandbox=elevated',
];

t.test("neither flags nor a home's config turn on the system's proxy or the elevated sandbox", async (t) => {
  const home = () => folder(t, { 'config.toml': CONFIG });
  const ways = {
    flags: [{}, { args: ['app-server', ...FLAGS] }],
    "a test's home": [{}, { clientEnv: { CODEX_HOME: home() } }],
    '--home': [{ home: home() }, {}],
  };
  for (const [way, [options, launch]] of Object.entries(ways)) {
    const codex = await connect(await stageFor(t, options), launch);
    const { features, windows } = (await codex.request('config/read')).config;
    t.strictSame(
      [features.respect_system_proxy, features.system_proxy_fallback, windows.sandbox],
      [false, false, 'unelevated'],
      way,
    );
  }
});
