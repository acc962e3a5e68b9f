import { EventEmitter } from 'node:events';
import { closeSync, constants, openSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import split2 from 'split2';
import type { LaunchRequest, Link, Message } from './link.ts';
import { FIFOS, LAUNCHES } from './shell-script.ts';

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK } = constants;

/** A shell that gets a signal just before it starts to read runs the trap only after its next line. */
const EMPTY_LINE_MS = 250;

/** Takes the launchers in shell form. The FIFO named `LAUNCHES` must exist in the folder. */
export function acceptFifoLinks(folder: string, onLink: (link: Link) => void): { close(): void } {
  const launches = reader(openSync(join(folder, LAUNCHES), O_RDWR | O_NONBLOCK));
  launches.pipe(split2()).on('data', (pid: string) => accept(folder, Number(pid), onLink));
  return { close: () => launches.destroy() };
}

function accept(folder: string, pid: number, onLink: (link: Link) => void): void {
  const prefix = join(folder, String(pid));
  const opened: number[] = [];
  try {
    // Opening for writing fails if the launcher has ended. If it works, the ends opened before will see it end.
    for (const name of ['up', 'in']) opened.push(openSync(`${prefix}.${name}`, O_RDONLY | O_NONBLOCK));
    for (const name of ['down', 'out', 'err'])
      opened.push(openSync(`${prefix}.${name}`, O_WRONLY | O_NONBLOCK));
  } catch {
    for (const descriptor of opened) closeSync(descriptor);
    return removeFifos(prefix);
  }
  const [up, input] = opened.slice(0, 2).map(reader) as [Socket, Socket];
  const [down, output, errors] = opened.slice(2).map(writer) as [Socket, Socket, Socket];
  const events: Link['events'] = new EventEmitter();
  const timer = setInterval(() => down.write('\n'), EMPTY_LINE_MS).unref();
  const fields: string[] = [];
  let link: Link | undefined;
  let keepsErrors = false;
  let passesErrors = false;

  function close(): void {
    clearInterval(timer);
    for (const socket of [up, input, down, output, errors]) socket.destroy();
  }

  function passErrors(): void {
    if (!passesErrors) down.write('errors\n');
    passesErrors = true;
  }

  function writeError(bytes: Buffer, _encoding: string, done: () => void): void {
    passErrors();
    errors.write(bytes, () => done());
  }

  function send(order: string): void {
    keepsErrors ||= order === 'keep-stderr';
    if (keepsErrors) passErrors();
    down.write(`${order}\n`);
    // The launcher's cats end when their FIFOs close.
    if (!/^(exit|signal) /.test(order)) return;
    output.destroy();
    if (!keepsErrors) errors.destroy();
  }

  const variables = variablesOf(pid, prefix);
  // The first line tells the launcher that the FIFOs are open.
  down.write(variables ? '\n' : 'variables\n');
  up.pipe(split2('\0', (field: string) => ({ field }))).on('data', ({ field }: { field: string }) => {
    if (link) return void events.emit('message', field as Message);
    const parsed = fields.push(field) && field === '' && parseRequest(fields, variables);
    if (!parsed) return;
    const { request, isMerged } = parsed;
    // Where stdout and stderr lead to the same place, one FIFO keeps their lines in order.
    link = {
      request,
      input,
      output,
      errors: isMerged ? output : new Writable({ write: writeError }),
      events,
      onUnread: (ms, act) => output.setTimeout(ms).on('timeout', () => output.writableLength > 0 && act()),
      send,
      close,
    };
    onLink(link);
  });
  up.once('close', () => {
    removeFifos(prefix);
    if (!link) close();
    else if (input.closed) events.emit('gone');
    else input.once('close', () => events.emit('gone')).resume();
  });
}

/** Reading them here saves the launcher a process. From another PID namespace or user, it has to send them. */
function variablesOf(pid: number, prefix: string): string[] | undefined {
  try {
    if (readlinkSync(`/proc/${pid}/fd/4`) !== `${prefix}.up`) return undefined;
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').slice(0, -1);
  } catch {
    return undefined;
  }
}

/** The fields are the folder, three values, the arguments and any variables. An empty field follows them. */
function parseRequest(
  fields: string[],
  known: string[] | undefined,
): { request: LaunchRequest; isMerged: boolean } | undefined {
  const [cwd = '', executable, merged, count, ...rest] = fields;
  if (count === undefined || rest.length <= Number(count)) return undefined;
  const sent = rest.splice(Number(count)).slice(0, -1);
  const env = Object.fromEntries(
    (known ?? sent).map((variable) => variable.split(/=(.*)/s, 2)),
  ) as LaunchRequest['env'];
  return {
    request: { executable: Number(executable), args: rest, cwd: cwd.replace(/\n$/, ''), env },
    isMerged: merged !== '',
  };
}

function removeFifos(prefix: string): void {
  for (const name of FIFOS) rmSync(`${prefix}.${name}`, { force: true });
}

function reader(fd: number): Socket {
  return new Socket({ fd, readable: true, writable: false }).on('error', () => {});
}

/** A write fails when the client has closed that stream, and then it no longer wants the bytes. */
function writer(fd: number): Socket {
  return new Socket({ fd, readable: false, writable: true }).on('error', () => {});
}
