import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { inputFilesOf } from '../protocol/command-line.ts';
import { parseFrame } from '../wire/frame.ts';
import type { Json } from '../wire/json.ts';
import { digestOf } from './digest.ts';
import type { Launch } from './launcher/link.ts';

/**
 * What the files hold that a command line gives Codex to read, such as the schema and the images of `codex exec`.
 * A JSON object is kept, so that a difference can be shown. Any other content is kept as a digest.
 */
export function readNamedFiles({ args, cwd }: Launch): Json[] | undefined {
  const files = inputFilesOf(args).map((name) => resolve(cwd, name));
  if (files.length === 0) return undefined;
  return files.map((file) => {
    // Reading a pipe would take its content away from Codex.
    if (!existsSync(file) || !statSync(file).isFile()) return null;
    const bytes = readFileSync(file);
    return parseFrame(bytes.toString()) ?? digestOf(bytes);
  });
}
