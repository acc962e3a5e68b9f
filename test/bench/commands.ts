import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { packagePath } from '../../harness/files.ts';
import { golden, NEW } from '../support/cli.ts';
import { FIRST_TWELVE } from '../support/goldens.ts';
import { command } from './client.ts';
import { megabytes, write } from './inputs.ts';
import { CHILD, node, realCodex, tape } from './sides.ts';

const REWRITE = `const fs = require('fs');
for (const file of process.argv.slice(2)) {
  for (const line of fs.readFileSync(file, 'utf8').split('\\n')) if (line) JSON.stringify(JSON.parse(line));
}`;

const MCP_SERVER = packagePath(
  'test/mcp/servers/node_modules/@modelcontextprotocol/server-memory/dist/index.js',
);

/** Whole commands, from their start to their end. `short.jsonl` is in the folder already. */
export function commands(folder) {
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const run =
    (args, expect = 0) =>
    () =>
      tape(args, { expect, cwd: folder });
  const short = join(folder, 'short.jsonl');
  const client = ['--', ...CHILD, 'stdio', 'short', 'codex', 'app-server'];
  const bare = () => command([node, file('empty.cjs', '')]);
  const turn = () => realCodex('short');

  let big;
  const bigFile = () => (big ??= write(folder, 'big', megabytes(100)));
  const rewrite = (copies) => () =>
    command([node, file('rewrite.cjs', REWRITE), ...Array(copies).fill(bigFile())]);
  const twelve = FIRST_TWELVE.map((name) => golden(NEW, name));
  const config = file(
    'config.toml',
    stringify({ mcp_servers: { memory: { command: node, args: [MCP_SERVER] } } }),
  );
  const model = ['--model', join(folder, 'model.json')];
  // Codex has refused this setting since 0.149.0.
  const broken = [...client, '-c', 'approval_policy="untrusted"'];

  return [
    ['`run` around `true`', run(['run', short, '--', 'true'], 1), bare, 2.75, 21],
    [
      '`record` of one scenario',
      run(['record', '02-approvals-and-tools', '--codex', NEW]),
      turn,
      undefined,
      5,
    ],
    ['`check` of the first twelve scenarios', run(['check', ...twelve, '--codex', NEW]), turn, 19.3, 5],
    [
      '`check` with a command of one turn',
      run(['check', '--codex', NEW, ...model, ...client]),
      turn,
      undefined,
      5,
    ],
    [
      '`bisect` over five releases, with a command',
      run(['bisect', '--good', '0.148.0', '--bad', '0.150.1', ...model, ...broken]),
      turn,
      undefined,
      3,
    ],
    [
      '`sweep` of one turn, with every fault',
      run(['sweep', short, '--timeout', '1', ...client], 1),
      turn,
      undefined,
      3,
    ],
    [
      '`mcp` on a stdio server',
      run(['mcp', 'memory', '--config', config, '--update', '--codex', NEW]),
      turn,
      undefined,
      5,
    ],
    [
      '`redact` on 100 MB',
      () => tape(['redact', bigFile(), '--out', join(folder, 'out.jsonl')]),
      rewrite(1),
      3.4,
      3,
    ],
    ['`diff` of two times 100 MB', () => tape(['diff', bigFile(), bigFile()]), rewrite(2), 2.2, 3],
    ['`show` on 100 MB', () => tape(['show', bigFile()]), rewrite(1), 1.35, 3],
  ];
}
