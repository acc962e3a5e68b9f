#!/usr/bin/env node
import type * as program from '../harness/cli/all-commands.ts';
import { loadBundle } from '../harness/cli/bundle.ts';
import { cachePath } from '../harness/codex/cache-path.ts';

// Node 22 on Windows can abort when it reads an empty console title, which importing `node:process` does.
// Deleting the property first makes it a plain one, so that the console keeps its title.
if (process.platform === 'win32' && Reflect.deleteProperty(process, 'title')) process.title = 'codex-tape';

const args = process.argv.slice(2);
const bundle = args[0] === 'serve' ? 'serve-only' : 'all-commands';
const job = args[0] === 'run' || args[0] === 'control' ? args[0] : 'any';
// A recording compiles far more than a replay, and each later replay would have to load all of that.
const isTypical = (): boolean => job === 'any' || !loaded.realCodex.isUsed;
const loaded = loadBundle<typeof program>(bundle, job, cachePath(), isTypical);
void loaded.main(args);
