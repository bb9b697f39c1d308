import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Channels } from './channels';

/** When one direction ends, containerd gives the other this long. */
const LINGER_MS = 1000;

export interface ForwardedPort {
  port: number;
  /** The loopback port that stands for it. Without one, the connection is refused. */
  localPort: number | undefined;
}

async function relay(channels: Channels, channel: number, localPort: number): Promise<void> {
  const socket = connect({
    host: '127.0.0.1',
    port: localPort,
    noDelay: true,
    allowHalfOpen: true,
  });
  socket.on('error', () => {});
  channels.onFrame((target, data) => {
    if (target === channel) channels.deliver(data, socket);
  });
  void channels.closed.then(() => {
    socket.end(() => setTimeout(() => socket.destroy(), LINGER_MS).unref());
  });
  try {
    await channels.sendAll(channel, socket.iterator({ destroyOnReturn: false }));
    await sleep(LINGER_MS, undefined, { ref: false });
  } finally {
    socket.destroy();
  }
}

/** Each port is one TCP connection, with a channel for its data and the next for its errors. */
export async function servePortForward(channels: Channels, ports: ForwardedPort[]): Promise<void> {
  ports.forEach(({ port }, index) => {
    const prefix = Buffer.alloc(2);
    prefix.writeUInt16LE(port);
    void channels.send(2 * index, prefix);
    void channels.send(2 * index + 1, prefix);
  });
  await Promise.all(
    ports.map(async ({ port, localPort }, index) => {
      const refusal = `dial tcp4 127.0.0.1:${port}: connect: connection refused`;
      const report = (cause: string) =>
        channels.send(2 * index + 1, `error forwarding port ${port} to pod: ${cause}`);
      if (localPort === undefined) return report(refusal);
      await relay(channels, 2 * index, localPort).catch((error: NodeJS.ErrnoException) =>
        report(error.code === 'ECONNREFUSED' ? refusal : error.message),
      );
    }),
  );
  channels.close();
}
