import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../files.ts';
import { firstMetaOf } from '../recording/first-line.ts';
import { CHECK_FOLDER } from './back-end.ts';

/** Names the file in which each tape server below one `run --unused` lists the tapes that it opens. */
export const OPENED_LIST = 'CODEX_TAPE_OPENED';

/** A test may open a tape of the folder itself, through `openTape`, `control` or `serve`. That tape is in use too. */
export function noteOpened(file: string): void {
  const list = process.env[OPENED_LIST];
  if (list && existsSync(dirname(list))) appendFileSync(list, `${JSON.stringify(resolve(file))}\n`);
}

/** How many tapes have been opened, and the recordings directly in a folder that have not. */
export function unopenedIn(folder: string): { opened: number; unopened: string[] } {
  const lines = readFileSync(process.env[OPENED_LIST]!, { encoding: 'utf8', flag: 'a+' })
    .split('\n')
    .slice(0, -1);
  const files = lines.map((line) => JSON.parse(line) as string);
  const opened = new Set(files.map(realPath));
  // A check changes no file, and a test may well be skipped on the release in question.
  const unopened = (existsSync(folder) && !process.env[CHECK_FOLDER] ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .filter((file) => file.endsWith('.jsonl') && firstMetaOf(file) && !opened.has(realPath(file)));
  return { opened: files.length, unopened };
}
