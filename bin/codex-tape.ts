#!/usr/bin/env node
import type * as program from '../harness/cli/all-commands.ts';
import { loadBundle } from '../harness/cli/bundle.ts';
import { cachePath } from '../harness/codex/cache-path.ts';

// Node 22 on Windows can abort when it reads an empty console title, which importing `node:process` does.
// Deleting the property first makes it a plain one, so that the console keeps its title.
if (process.platform === 'win32' && Reflect.deleteProperty(process, 'title')) process.title = 'codex-tape';

const args = process.argv.slice(2);
const bundle = args[0] === 'serve' ? 'serve-only' : 'all-commands';
void loadBundle<typeof program>(
  bundle,
  ['run', 'control'].includes(args[0]!) ? args[0]! : 'any',
  cachePath(),
).main(args);
