import { PassThrough, Writable, type Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { Connection } from '../wire/connection.ts';
import { LineSplitter } from '../wire/lines.ts';

/** Makes a WebSocket look like stdio: one message is one line. `stream` is the socket underneath it. */
export function streamsOf(socket: WebSocket, stream: Duplex): Pick<Connection, 'input' | 'output'> {
  const input = new PassThrough();
  // JSON may be spread over lines inside a message, and there a line break is only white space.
  socket.on('message', (message: Buffer) => input.write(`${message.toString().replaceAll('\n', ' ')}\n`));
  socket.on('close', () => input.end());
  socket.on('error', () => socket.terminate());

  const lines = new LineSplitter((line) => socket.send(line));
  const output = new Writable({
    write(chunk: Buffer, _encoding, done) {
      stream.cork();
      lines.write(chunk);
      stream.uncork();
      done();
    },
  });
  return { input, output };
}
