import { connect, type Socket } from 'node:net';
import { isInquiry } from '../protocol/command-line.ts';
import type { Connection } from '../replay/connection.ts';

/** What passes between a stand-in and the recorder. */
const PACKETS = ['launch', 'stdin', 'end', 'signal', 'stdout', 'stderr', 'exit'] as const;
export type Packet = (typeof PACKETS)[number];

export interface RelayedLaunch {
  args: string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

/** One byte for the kind of packet and four for its length. */
const HEADER = 5;

/** Passes a client's bytes to the recorder and Codex's back, and gives Codex's exit code. */
export function relay(
  address: string,
  launch: RelayedLaunch,
  { input, output, errors, stop }: Connection,
): Promise<number> {
  const socket = connect(address);
  let code: number | undefined;
  sendPacket(socket, 'launch', JSON.stringify(launch));
  // A probe often inherits its caller's input, which is not ours to use up.
  if (!isInquiry(launch.args)) input.on('data', (bytes: Buffer) => sendPacket(socket, 'stdin', bytes));
  input.on('end', () => sendPacket(socket, 'end'));
  stop?.addEventListener('abort', () =>
    setImmediate(() => sendPacket(socket, 'signal', String(stop.reason))),
  );
  for (const stream of [socket, input, output, errors]) stream.on('error', () => {});
  onPackets(socket, (packet, bytes) => {
    if (packet === 'exit') code = Number(bytes);
    else (packet === 'stdout' ? output : errors).write(bytes);
  });
  return new Promise((resolve) => {
    socket.on('close', () => {
      const farewell = code === undefined ? 'codex-tape: the recorder has gone\n' : '';
      errors.write(farewell, () => output.write('', () => resolve(code ?? 2)));
    });
  });
}

export function sendPacket(socket: Socket, packet: Packet, content: string | Buffer = ''): void {
  const header = Buffer.allocUnsafe(HEADER);
  header.writeUInt8(PACKETS.indexOf(packet));
  header.writeUInt32BE(Buffer.byteLength(content), 1);
  socket.cork();
  socket.write(header);
  socket.write(content);
  socket.uncork();
}

export function onPackets(socket: Socket, handle: (packet: Packet, bytes: Buffer) => void): void {
  let header: Buffer | null = null;
  socket.on('readable', () => {
    for (;;) {
      header ??= socket.read(HEADER) as Buffer | null;
      if (header?.length !== HEADER) return;
      const length = header.readUInt32BE(1);
      const bytes = length === 0 ? Buffer.alloc(0) : (socket.read(length) as Buffer | null);
      if (bytes?.length !== length) return;
      const packet = PACKETS[header.readUInt8()]!;
      header = null;
      handle(packet, bytes);
    }
  });
}
