import { once } from 'node:events';
import type { Writable } from 'node:stream';
import type { WebSocket } from 'ws';

const MAX_FRAME_BYTES = 32 * 1024;

/** A WebSocket whose frames each start with a channel number. */
export class Channels {
  readonly closed: Promise<void>;
  private readonly fullTargets = new Set<Writable>();

  constructor(private readonly socket: WebSocket) {
    this.closed = once(socket, 'close').then(
      () => {},
      () => {},
    );
    socket.on('error', () => socket.terminate());
  }

  get protocol(): string {
    return this.socket.protocol;
  }

  onFrame(listener: (channel: number, data: Buffer) => void): void {
    this.socket.on('message', (frame: Buffer) => {
      if (frame.length > 0) listener(frame[0]!, frame.subarray(1));
    });
  }

  /** Resolves once the frame is written. After a hang-up the data is dropped. */
  send(channel: number, data: Buffer | string = ''): Promise<void> {
    const frame = Buffer.concat([Buffer.of(channel), Buffer.from(data)]);
    return new Promise((resolve) => this.socket.send(frame, () => resolve()));
  }

  /** Reads the source to its end, no faster than the client reads. */
  async sendAll(channel: number, source: AsyncIterable<Buffer>): Promise<void> {
    for await (const chunk of source) {
      for (let start = 0; start < chunk.length; start += MAX_FRAME_BYTES) {
        await this.send(channel, chunk.subarray(start, start + MAX_FRAME_BYTES));
      }
    }
  }

  /** Reads nothing more from the client while the target is full. A closed target drops the data. */
  deliver(data: Buffer, target: Writable): void {
    if (!target.writable || target.write(data) || this.fullTargets.has(target)) return;
    const release = () => {
      target.off('drain', release).off('finish', release).off('close', release);
      this.fullTargets.delete(target);
      if (this.fullTargets.size === 0) this.socket.resume();
    };
    target.on('drain', release).on('finish', release).on('close', release);
    this.fullTargets.add(target);
    this.socket.pause();
  }

  close(): void {
    this.socket.close(1000);
  }
}
