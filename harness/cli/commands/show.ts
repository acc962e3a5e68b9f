import { basename } from 'node:path';
import type { Command } from 'commander';
import { loadConfig } from '../../config/load.ts';
import { limitSize, writeText } from '../../files.ts';
import { readLines } from '../../recording/read.ts';
import { locateRecording } from '../../recording/shipped.ts';
import { colorsFor, printable } from '../../report/terminal.ts';
import { loadColumns } from '../../report/timeline/columns.ts';
import { describeFilter, filterRows, type RowFilter } from '../../report/timeline/filter.ts';
import { formatRows } from '../../report/timeline/print.ts';
import { rowsOf } from '../../report/timeline/rows.ts';
import { refuseToOverwrite } from '../overwrite.ts';
import { print, say } from '../print.ts';

interface ShowOptions extends RowFilter {
  html?: string;
  full?: boolean;
}

/** A browser reads the page's data as one string, which is larger than the recording and ends at 512 MiB. */
const MAX_PAGE_SOURCE_BYTES = 128 * 1024 ** 2;
const BATCH_CHARACTERS = 64 * 1024;

export function define(command: Command): void {
  const collect = (value: string, earlier: string[] = []) => [...earlier, value];
  command
    .description('Show a recording as a timeline, in the terminal or as a web page.')
    .argument('<file>', 'a recording, or the name of a shipped one')
    .option('--method <method>', 'only this method, or a part of one such as turn (repeatable)', collect)
    .option(
      '--thread <thread>',
      'only this thread and its sub-agents, by its id or its number in the timeline (repeatable)',
      collect,
    )
    .option('--full', 'cut no text short')
    .option('--html <out>', 'write one self-contained page to this file')
    .addHelpText(
      'after',
      `
Examples:
  codex-tape show 01-handshake-and-turn
  codex-tape show test/recordings/approve.jsonl --method requestApproval --thread 1
  codex-tape show test/recordings/approve.jsonl --html approve.html`,
    )
    .action(async (name: string, options: ShowOptions) => {
      const file = locateRecording(name);
      await (options.html === undefined
        ? printTimeline(file, options)
        : writePage(file, options.html, options));
    });
}

async function printTimeline(file: string, { full, ...filter }: ShowOptions): Promise<void> {
  const rows = filterRows(rowsOf(readLines(file)), filter);
  const width = Number(process.env.COLUMNS) || process.stdout.columns || 80;
  const style = { colors: colorsFor(process.stdout), columns: await loadColumns(), width, full };
  let batch = '';
  for (const text of formatRows(rows, style)) {
    if (batch.length > BATCH_CHARACTERS) {
      if (!(await print(batch))) return;
      batch = '';
    }
    batch += text;
  }
  await print(batch);
}

/** A page gets passed on, so it hides what `redact` would. */
async function writePage(file: string, out: string, filter: RowFilter): Promise<void> {
  refuseToOverwrite(out, [file], '--html');
  limitSize(file, MAX_PAGE_SOURCE_BYTES, 'Leave out --html: the terminal view has no limit.');
  const { formatTimelinePage } = await import('../../report/html/timeline-page.ts');
  const { redactedLines } = await import('../../redact/file.ts');
  const lines = redactedLines(file, (await loadConfig()).redact);
  const rows = filterRows(rowsOf(lines, { withSources: true }), filter);
  await writeText(out, formatTimelinePage({ title: basename(file), rows, part: describeFilter(filter) }));
  say(`Wrote ${printable(out)}`);
}
