import type { Socket } from 'node:net';

/**
 * What passes over the socket of a launcher in Node form. `word` holds an order or a message, and `unread` the
 * milliseconds for which the client has read no output.
 */
const KINDS = ['request', 'word', 'unread', 'stdin', 'stdin-end', 'stdout', 'stderr'] as const;
export type PacketKind = (typeof KINDS)[number];

/** One byte for the kind of packet and four for its length. */
const HEADER_BYTES = 5;

/** Gives `false` when the socket's buffer is full, as `write` does. */
export function sendPacket(
  socket: Socket,
  kind: PacketKind,
  content: string | Buffer = '',
  done?: () => void,
): boolean {
  const length = Buffer.byteLength(content);
  const packet = Buffer.allocUnsafe(HEADER_BYTES + length);
  packet.writeUInt8(KINDS.indexOf(kind));
  packet.writeUInt32BE(length, 1);
  if (typeof content === 'string') packet.write(content, HEADER_BYTES);
  else content.copy(packet, HEADER_BYTES);
  return socket.write(packet, done);
}

export function onPackets(socket: Socket, handle: (kind: PacketKind, bytes: Buffer) => void): void {
  let chunks: Buffer[] = [];
  let missing = HEADER_BYTES;
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    if ((missing -= chunk.length) > 0) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (;;) {
      const end = HEADER_BYTES + (rest.length < HEADER_BYTES ? 0 : rest.readUInt32BE(1));
      if ((missing = end - rest.length) > 0) break;
      handle(KINDS[rest[0]!]!, rest.subarray(HEADER_BYTES, end));
      rest = rest.subarray(end);
    }
    chunks = rest.length > 0 ? [rest] : [];
  });
}
