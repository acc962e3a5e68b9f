import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NtExecutable, NtExecutableResource } from 'resedit';

/** Node runs the script in its resources when the digit after this text is 1. */
const SWITCH = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2:';
const RAW_DATA = 10;

/** All that is built in. It runs the file beside it that has its name without `.exe`. */
const SCRIPT = `require('node:module').createRequire(process.execPath)(process.execPath.slice(0, -4));`;

/** Writes a copy of this Node that is a single executable application. It leaves two more files in `folder`. */
export function writeSingleExecutable(folder: string, name: string): void {
  const config = { main: 'main.js', output: 'blob', disableExperimentalSEAWarning: true };
  writeFileSync(join(folder, config.main), SCRIPT);
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  execFileSync(process.execPath, ['--experimental-sea-config', 'config.json'], {
    cwd: folder,
    stdio: 'pipe',
    windowsHide: true,
  });

  const node = readFileSync(process.execPath);
  const place = node.indexOf(`${SWITCH}0`);
  if (place < 0) throw new Error(`${process.execPath} cannot be made a single executable application`);
  node.write(`${SWITCH}1`, place);

  // Node's signature would no longer fit, so it is left out.
  const executable = NtExecutable.from(node, { ignoreCert: true });
  const resources = NtExecutableResource.from(executable);
  const bin = new Uint8Array(readFileSync(join(folder, config.output))).buffer;
  resources.entries.push({ type: RAW_DATA, id: 'NODE_SEA_BLOB', lang: 0, codepage: 0, bin });
  resources.outputResource(executable);
  writeFileSync(join(folder, name), new Uint8Array(executable.generate()));
}
