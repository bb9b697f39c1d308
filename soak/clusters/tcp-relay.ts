import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listenUntil } from '@/e2e/support/servers/proxies';

/** How the relay treats a new connection. */
type Condition = 'open' | 'refusing' | 'silent';

/** A slow link delivers steadily, and not in bursts with silence between them. */
const SLICE_BYTES = 4096;

interface Connection {
  near: net.Socket;
  far?: net.Socket;
  isSilent: boolean;
}

/** A TCP relay in front of a cluster. It can refuse, close, black-hole and throttle connections. */
export class TcpRelay {
  condition: Condition = 'open';
  /** The rate limit of each connection, towards the client. */
  bytesPerSecond = Infinity;
  private readonly connections = new Set<Connection>();

  constructor(private readonly port: number) {}

  /** Returns the host and port. */
  listen(signal: AbortSignal): Promise<string> {
    return listenUntil(
      net.createServer({ noDelay: true }, (near) => this.accept(near)),
      signal,
    );
  }

  cut(): void {
    for (const { near, isSilent } of this.connections) if (!isSilent) near.destroy();
  }

  /** Drops all further data on the open connections, without closing them. */
  silence(): void {
    for (const connection of this.connections) {
      connection.isSilent = true;
      connection.near.unpipe().resume();
      connection.far?.destroy();
    }
  }

  private accept(near: net.Socket): void {
    if (this.condition === 'refusing') return void near.resetAndDestroy();
    const connection: Connection = { near, isSilent: this.condition === 'silent' };
    this.connections.add(connection);
    near.once('close', () => {
      this.connections.delete(connection);
      connection.far?.destroy();
    });
    if (connection.isSilent) return void near.resume();

    const far = net.connect({ port: this.port, host: '127.0.0.1', noDelay: true });
    connection.far = near.pipe(far);
    void this.deliver(far, connection)
      .catch(() => undefined)
      .then(() => connection.isSilent || near.end());
  }

  private async deliver(far: net.Socket, connection: Connection): Promise<void> {
    for await (const chunk of far as AsyncIterable<Buffer>) {
      for (let at = 0; at < chunk.length;) {
        const isSlow = this.bytesPerSecond < Infinity;
        const slice = chunk.subarray(at, isSlow ? at + SLICE_BYTES : undefined);
        at += slice.length;
        if (isSlow) await sleep((1000 * slice.length) / this.bytesPerSecond);
        if (connection.isSilent) return;
        connection.near.write(slice);
      }
    }
  }
}
