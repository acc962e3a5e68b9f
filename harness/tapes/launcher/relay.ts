import { connect, type Socket } from 'node:net';
import { finished, type Readable, type Writable } from 'node:stream';
import type { Exit } from '../../wire/connection.ts';
import { SERVER_GONE, type LaunchRequest } from './link.ts';
import { onPackets, sendPacket } from './packets.ts';

/** They are read only when they are needed, because Node opens each of its own on first use. */
export interface Stdio {
  readonly stdin: Readable;
  readonly stdout: Writable;
  readonly stderr: Writable;
}

export interface Relay {
  socket: Socket;
  /** Settles once the server has taken the launch, or has gone. */
  accepted: Promise<unknown>;
  /** How the server says that the process ends. All output has been written by then. */
  exited: Promise<Exit>;
  /** Sends a message after the input that the client has already written. */
  tell: (message: string) => void;
}

/** How often the server hears that output is unread. A paused socket needs these writes to notice that it has closed. */
const UNREAD_MS = 250;

/** The client's end of a socket to the tape server: it passes stdio both ways. */
export function relay(address: string, request: LaunchRequest, stdio: Stdio): Relay {
  const socket = connect(address).on('error', () => {});
  sendPacket(socket, 'request', JSON.stringify(request));
  const used = new Set<Writable>();
  let keepsStderrOpen: true | undefined;
  let unreadTimer: NodeJS.Timeout | undefined;

  // Input that is waiting is read between the two callbacks.
  const tell = (message: string) =>
    setImmediate(() => setImmediate(() => sendPacket(socket, 'word', message)));

  function write(stream: Writable, bytes: Buffer): void {
    if (!used.has(stream)) used.add(stream.on('error', () => {}));
    const isTaken = stream.write(bytes, () => {
      if (!unreadTimer || stream.writableLength > 0) return;
      clearInterval(unreadTimer);
      unreadTimer = undefined;
      socket.resume();
    });
    if (isTaken || unreadTimer || !stream.writable) return;
    socket.pause();
    const since = Date.now();
    unreadTimer = setInterval(() => sendPacket(socket, 'unread', String(Date.now() - since)), UNREAD_MS);
  }

  function passInput({ stdin }: Stdio): void {
    stdin.on('data', (bytes: Buffer) => sendPacket(socket, 'stdin', bytes));
    finished(stdin, { writable: false }, () => sendPacket(socket, 'stdin-end'));
  }

  const exited = new Promise<Exit>((resolve) => {
    let isEnding = false;
    async function finish(exit: Exit): Promise<void> {
      isEnding = true;
      for (const stream of used) await new Promise((written) => stream.write('', written));
      resolve({ ...exit, keepsStderrOpen });
    }

    onPackets(socket, (kind, bytes) => {
      if (kind === 'stdout' || kind === 'stderr') return write(stdio[kind], bytes);
      const [order, value = ''] = bytes.toString().split(' ');
      if (order === 'input') passInput(stdio);
      else if (order === 'flush') tell('flushed');
      else if (order === 'keep-stderr') keepsStderrOpen = true;
      else if (order === 'abort') used.clear();
      if (order === 'exit' || order === 'abort') void finish({ exit: Number(value) });
      if (order === 'signal') void finish({ signal: value });
    });
    socket.once('close', () => {
      clearInterval(unreadTimer);
      if (!isEnding) stdio.stderr.write(`${SERVER_GONE}\n`);
      resolve({ exit: 2 });
    });
  });
  const accepted = new Promise((resolve) => socket.once('data', resolve).once('close', resolve));
  return { socket, accepted, exited, tell };
}
