import { basename, dirname, join } from 'node:path';

/** The socket of the tape server that has made this stand-in. */
export function socketBeside(standIn: string): string {
  return socketIn(dirname(dirname(standIn)));
}

export function socketIn(folder: string): string {
  return process.platform === 'win32' ? `\\\\.\\pipe\\${basename(folder)}` : join(folder, 'socket');
}
