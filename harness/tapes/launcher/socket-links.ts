import { EventEmitter } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { Readable, Writable } from 'node:stream';
import type { LaunchRequest, Link, Message } from './link.ts';
import { onPackets, sendPacket } from './packets.ts';

/** The launcher takes a whole packet before it writes, so a small one lets it push back early. */
const PACKET_BYTES = 64 * 1024;

/** Takes the launchers in Node form, and the clients that use `connect()`. */
export function acceptSocketLinks(address: string, onLink: (link: Link) => void): Server {
  return createServer((socket) => accept(socket, onLink)).listen(address);
}

function accept(socket: Socket, onLink: (link: Link) => void): void {
  const input = new Readable({ read() {} });
  const events: Link['events'] = new EventEmitter();
  let onUnread: ((ms: number) => void) | undefined;
  onPackets(socket, (kind, bytes) => {
    if (kind === 'stdin' || kind === 'stdin-end') input.push(kind === 'stdin' ? bytes : null);
    else if (kind === 'word') events.emit('message', bytes.toString() as Message);
    else if (kind === 'unread') onUnread?.(Number(bytes));
    else {
      onLink({
        request: JSON.parse(bytes.toString()) as LaunchRequest,
        input,
        output: channel(socket, 'stdout'),
        errors: channel(socket, 'stderr'),
        events,
        onUnread: (limit, act) => (onUnread = (ms) => ms >= limit && act()),
        send: (order) => sendPacket(socket, 'word', order),
        close: () => socket.destroy(),
      });
    }
  });
  socket.on('error', () => {}).once('close', () => events.emit('gone'));
}

function channel(socket: Socket, kind: 'stdout' | 'stderr'): Writable {
  return new Writable({
    write(bytes: Buffer, _encoding, done) {
      let start = 0;
      for (; bytes.length - start > PACKET_BYTES; start += PACKET_BYTES) {
        sendPacket(socket, kind, bytes.subarray(start, start + PACKET_BYTES));
      }
      sendPacket(socket, kind, bytes.subarray(start), () => done());
    },
  });
}
