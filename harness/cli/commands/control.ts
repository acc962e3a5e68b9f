import type { Command } from 'commander';
import { printable } from '../../report/terminal.ts';
import { answerCalls } from '../../tapes/control/protocol.ts';
import { ControlServer } from '../../tapes/control/server.ts';
import { say } from '../print.ts';

export function define(command: Command): void {
  command
    .description('Open and steer tapes from any language, with lines of JSON on stdin and stdout.')
    .addHelpText(
      'after',
      '\nExample:\n  codex-tape control <<< \'{"id":1,"method":"open","params":{"file":"test/tapes/chat.jsonl"}}\'',
    )
    .action(control);
}

async function control(): Promise<void> {
  const server = new ControlServer((text) => say(printable(text)));
  await answerCalls(server, process.stdin, process.stdout);
  await server.close();
}
