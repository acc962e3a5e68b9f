import type { PlanFixtures } from './fixtures.ts';

// A recorded command is never run. One of ours takes its place, and the recording gives it only data.

/** What a command does that Codex or a client can observe. */
export interface Behaviour {
  stdout: Buffer;
  stderr?: Buffer;
  /** How long it waits before it prints. */
  delayMs?: number;
  /** After printing, it waits for this many bytes of input, for the end of its input, or to be stopped. */
  waitsFor?: number | 'end' | 'stop';
  exitCode?: number;
}

/** It gives up after a minute, so that it cannot outlive a Codex that was killed. */
const PROGRAM = `const { stdout, stderr, delayMs, waitsFor, exitCode } = require(require('node:path').resolve(process.argv[2]));
const limit = setTimeout(() => process.exit(124), 60000);
const end = () => { process.exitCode = exitCode; clearTimeout(limit); if (waitsFor) process.stdin.destroy(); };
const print = (stream, text, then) => (text ? stream.write(text, 'base64', then) : then());
function wait() {
  let read = 0;
  if (!waitsFor) end();
  else if (waitsFor !== 'stop') process.stdin.on('end', end).on('data', (bytes) => (read += bytes.length) >= waitsFor && end());
}
setTimeout(() => print(process.stdout, stdout, () => print(process.stderr, stderr, wait)), delayMs);
`;

const IS_WINDOWS = process.platform === 'win32';

/** A program and its arguments. The program is Node, which is the only one that every user has. */
export function harmlessProgram(behaviour: Behaviour, fixtures: PlanFixtures): [string, string, string] {
  const { stdout, stderr, ...rest } = behaviour;
  const data = { ...rest, stdout: stdout.toString('base64'), stderr: stderr?.toString('base64') };
  fixtures.files['command.cjs'] = PROGRAM;
  return [process.execPath, 'command.cjs', fixtures.addFile(JSON.stringify(data), 'json')];
}

/** The same as a line for Codex's shell. Codex does not know it to be safe, and so may ask. */
export function harmlessLine(behaviour: Behaviour, fixtures: PlanFixtures): string {
  const [node, program, data] = harmlessProgram(behaviour, fixtures);
  if (!IS_WINDOWS) return `'${node.replaceAll("'", "'\\''")}' ${program} ${data}`;
  // PowerShell and cmd.exe quote a program's path differently, and both can run a batch file.
  fixtures.files['command.cmd'] = `@"${node.replaceAll('%', '%%')}" ${program} %1\r\n`;
  return `.\\command.cmd ${data}`;
}

/** A line that prints a text and is on Codex's list of safe commands. It fails if `fails` is set. */
export function safeLine(text: string, fails: boolean, fixtures: PlanFixtures): string {
  return `${IS_WINDOWS ? 'type' : 'cat'} ${fixtures.addFile(text)}${fails ? ' missing' : ''}`;
}
