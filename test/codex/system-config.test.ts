import { userInfo } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { systemConfigNote } from '../../harness/codex/system-config.ts';
import { folder } from '../support/cli.ts';

const MANAGED = 'Library/Managed Preferences';

for (const [file, platforms] of [
  ['etc/codex/requirements.toml', ['linux', 'darwin']],
  [`${MANAGED}/com.openai.codex.plist`, ['darwin']],
  [`${MANAGED}/${userInfo().username}/com.openai.codex.plist`, ['darwin']],
  [`${MANAGED}/com.example.other.plist`, []],
]) {
  t.test(`${file} is reported on ${platforms.join(' and ') || 'no system'}`, async (t) => {
    const root = folder(t, { [file]: '' });
    const isReported = (platform) => systemConfigNote(platform, root)?.includes(join(root, file));
    t.strictSame(['linux', 'darwin'].filter(isReported), platforms);
  });
}
