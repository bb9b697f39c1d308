import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

/**
 * A socket whose incoming bytes arrive late by a whole round trip. So handshakes, requests and
 * HTTP/2's flow control wait as they do over a long distance, and the bulk of the bytes, which go
 * the other way, need not be held.
 */
export function withRoundTrip(socket: Socket, roundTripMs: number): Duplex {
  const delayed = new Duplex({
    read: () => undefined,
    write: (chunk: Buffer, _, done) => void socket.write(chunk, done),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });
  socket.setNoDelay();
  socket.on('data', (chunk) => setTimeout(() => delayed.push(chunk), roundTripMs));
  socket.on('error', () => undefined).once('close', () => delayed.destroy());
  return delayed;
}
