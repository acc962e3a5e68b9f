import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import t from 'tap';
import { writeFiles } from '../../harness/record/home/write-files.ts';
import { RealSkills } from '../../harness/record/windows/real-skills.ts';
import { folder } from '../support/cli.ts';
import { connect, stageFor } from '../support/codex.ts';

const skill = (name) => `---\nname: ${name}\ndescription: About ${name}\n---\n`;

// The newest Codex does not run under Wine. Here the stage's home plays the part that the real one has on Windows.
t.test("all that the newest Codex says about a home's skills is taken out, and nothing else", async (t) => {
  const stage = await stageFor(t);
  const home = join(stage.workspace, '../home');
  writeFiles(home, {
    '.agents/skills/zebra-plain/SKILL.md': skill('zebra-plain'),
    '.agents/skills/group/zebra-broken/SKILL.md': 'No front matter',
  });
  symlinkSync(folder(t, { 'SKILL.md': skill('zebra-linked') }), join(home, '.agents/skills/linked'));
  writeFiles(stage.workspace, { '.agents/skills/ours/SKILL.md': skill('ours') });

  const said = { stdout: [], stderr: [] };
  const spawn = (options) => {
    const codex = stage.spawn(options);
    for (const name in said) codex.on(name, (bytes) => said[name].push(bytes));
    return codex;
  };
  const codex = await connect({ spawn });
  await codex.request('skills/list');
  await codex.ask('Hello');
  await codex.stop();

  const all = Buffer.concat([...said.stdout, ...said.stderr]);
  const stream = Readable.from([all.subarray(0, 1001), all.subarray(1001)]);
  let kept = '';
  new RealSkills([home]).read(stream, (bytes) => (kept += bytes));
  await once(stream, 'close');

  for (const name of ['zebra-plain', 'zebra-broken', 'zebra-linked']) t.match(String(all), name);
  t.notMatch(kept, 'zebra');
  t.match(kept, '"name":"ours"');
  const others = (text) => text.split('\n').filter((line) => !line.includes('SKILL.md'));
  t.strictSame(others(kept), others(String(all)));
});
