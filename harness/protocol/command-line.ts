import { isAbsolutePath } from '../wire/file-path.ts';
import { parseFrame } from '../wire/frame.ts';
import { stringAt } from '../wire/json.ts';

/** What a `codex` command line asks for. */
export interface Invocation {
  /** True for `app-server` itself, false for its help, its subcommands and every other command. */
  serves: boolean;
  /** What any other command does. One that `informs` prints help or the version, and does not read its input. */
  effect: 'informs' | 'reads' | 'writes' | 'runs-turn';
  /** True for `app-server proxy`, which carries WebSocket frames over stdio. */
  isProxy: boolean;
  /** The transport, as given to `--listen`. */
  listen: string;
  /** The arguments without those that choose the transport. */
  args: string[];
}

export const STDIO = 'stdio://';

/** Flags that take a value, which must not be taken for a subcommand. */
const VALUE_FLAG =
  /^(?:-[acimpsC]|--(?:config|enable|disable|model|profile|sandbox|cd|add-dir|image|ask-for-approval|local-provider|code-mode-host|cloud-skills-snapshot|startup-client-info|session-source))$/;
const TRANSPORT_FLAG = /^(--listen|--ws-[a-z0-9-]+)(?:=(.*))?$/s;
const INFO_FLAG = /^(?:-h|--help|-V|--version|--print-startup-config)$/;
const TURN_COMMAND = /^(?:exec|e|review)(?: |$)/;
const READING_COMMAND = /^(?:debug|doctor|completion|\S+ (?:list|get|status|generate-\S+))(?: |$)/;

export function parseInvocation(argv: string[]): Invocation {
  const args: string[] = [];
  const words: string[] = [];
  let listen = STDIO;
  for (let at = 0; at < argv.length; at++) {
    const arg = argv[at]!;
    const [, flag, value] = TRANSPORT_FLAG.exec(arg) ?? [];
    if (flag) {
      const given = value ?? argv[++at] ?? '';
      if (flag === '--listen') listen = given;
    } else if (VALUE_FLAG.test(arg)) {
      args.push(...argv.slice(at, ++at + 1));
    } else if (arg !== '--stdio') {
      args.push(arg);
      if (!arg.startsWith('-') || INFO_FLAG.test(arg)) words.push(arg);
    }
  }
  const serves = words.length === 1 && words[0] === 'app-server';
  const effect = effectOf(words);
  const isProxy = words[0] === 'app-server' && words[1] === 'proxy' && effect !== 'informs';
  return { serves, effect, isProxy, ...(serves ? { listen, args } : { listen: STDIO, args: argv }) };
}

function effectOf(words: string[]): Invocation['effect'] {
  if (words[0] === 'help' || words.some((word) => INFO_FLAG.test(word))) return 'informs';
  const command = words.slice(0, 2).join(' ');
  if (TURN_COMMAND.test(command)) return 'runs-turn';
  return READING_COMMAND.test(command) ? 'reads' : 'writes';
}

/** The files that a command such as `exec` reads: its output schema and its images. */
export function inputFilesOf(args: string[]): string[] {
  const images = valuesOf(args, ['--image', '-i'], Infinity).flatMap((list) => list.split(','));
  return [...valuesOf(args, ['--output-schema'], 1), ...images];
}

/** The file to which `exec` writes the agent's last message. */
export function outputFileOf(args: string[]): string | undefined {
  return valuesOf(args, ['--output-last-message', '-o'], 1)[0];
}

/** Whether a command runs a turn in the folder in which it was started, or in one relative to that. */
export function worksWhereStarted(args: string[]): boolean {
  return (
    parseInvocation(args).effect === 'runs-turn' && !valuesOf(args, ['--cd', '-C'], 1).some(isAbsolutePath)
  );
}

/** The agent's last message, from what `exec` printed: the message itself, or with `--json` a line for each event. */
export function lastMessageIn(stdout: string, args: string[]): string {
  if (!args.includes('--json') && !args.includes('--experimental-json')) return stdout.replace(/\n$/, '');
  const events = stdout.split('\n').map(parseFrame);
  return (
    stringAt(
      events.findLast((event) => stringAt(event, 'item', 'type') === 'agent_message'),
      'item',
      'text',
    ) ?? ''
  );
}

/** The values of a flag of a command that runs a turn. Each use of the flag takes up to `most` words. */
function valuesOf(args: string[], [long, short]: [string, string?], most: number): string[] {
  if (parseInvocation(args).effect !== 'runs-turn') return [];
  const values: string[] = [];
  let open = 0;
  for (const arg of args) {
    if (arg === '--') break;
    if (!arg.startsWith('-')) {
      if (open-- > 0) values.push(arg);
      continue;
    }
    open = arg === long || arg === short ? most : 0;
    if (arg.startsWith(`${long}=`)) values.push(arg.slice(long.length + 1));
    else if (short && open === 0 && arg.startsWith(short))
      values.push(arg.slice(short.length).replace(/^=/, ''));
  }
  return values;
}

/** Where `--listen unix://` puts its socket, below `CODEX_HOME`. */
export const CONTROL_SOCKET = 'app-server-control/app-server-control.sock';
