import type { IncomingMessage } from 'node:http';
import type { Server } from 'node:https';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { Channels } from './channels';
import { Containers, type Exec } from './containers';
import { servePortForward } from './port-forward';
import { echo, serveRemoteCommand, V4, V5, wantedStreams } from './remote-command';

/** A pod is named `NAMESPACE/POD`, and a container `NAMESPACE/POD/CONTAINER`. */
export interface StreamHooks {
  /** Every exec that was requested, oldest first, with its connection. */
  execs: (Exec & { channels: Channels })[];
  /** The working directory and home of the pod's processes. */
  folderOf(pod: string): string;
  /** From now on, only `echo` and `printenv` are found in the container. */
  withoutShell(container: string): void;
  /** Makes forwards to the pod's port reach this loopback port. All others are refused. */
  serve(pod: string, port: number, localPort: number): void;
}

export interface Streams {
  hooks: StreamHooks;
  cut(): void;
  stop(): void;
}

function refuse(socket: Duplex, status: string): void {
  socket.on('error', () => {});
  socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
}

/** Serves a kubelet's exec, attach and port-forward over WebSocket. It does not speak SPDY. */
export function serveStreams(server: Server): Streams {
  const containers = new Containers();
  const execs: StreamHooks['execs'] = [];
  const localPorts = new Map<string, number>();
  const sockets = new WebSocketServer({
    noServer: true,
    handleProtocols: (_offered, request) => protocolOf(request) ?? false,
  });

  function protocolOf({ url = '', headers }: IncomingMessage): string | undefined {
    const known = url.startsWith('/portForward/') ? [V4] : [V4, V5];
    const offered = headers['sec-websocket-protocol']?.split(/\s*,\s*/);
    return offered?.find((protocol) => known.includes(protocol));
  }

  server.on('upgrade', (request, socket, head) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '', 'https://127.0.0.1');
    const [, action, namespace, podName, containerName] = pathname.split('/');
    const pod = `${namespace}/${podName}`;
    const accept = (serve: (channels: Channels) => Promise<void>) =>
      sockets.handleUpgrade(request, socket, head, (opened) => void serve(new Channels(opened)));
    if (!protocolOf(request)) return refuse(socket, '403 Forbidden');

    if (action === 'portForward') {
      const ports = query
        .getAll('port')
        .flatMap((list) => list.split(',').map(Number))
        .map((port) => ({ port, localPort: localPorts.get(`${pod}:${port}`) }));
      const isValid = ports.length > 0 && ports.every(({ port }) => port >= 1 && port <= 65535);
      if (!isValid) return refuse(socket, '400 Bad Request');
      return accept((channels) => servePortForward(channels, ports));
    }

    const wanted = wantedStreams(query);
    if (action === 'attach')
      return accept((channels) => serveRemoteCommand(channels, wanted, echo));
    if (action !== 'exec') return refuse(socket, '404 Not Found');
    const container = `${pod}/${containerName}`;
    const exec = { pod, container, command: query.getAll('command'), tty: wanted.tty };
    const start = () => {
      const running = containers.exec(exec);
      if (!wanted.stdin && !wanted.tty) running.stdin.end();
      return running;
    };
    accept((channels) => {
      execs.push({ ...exec, channels });
      return serveRemoteCommand(channels, wanted, start);
    });
  });

  const cut = () => sockets.clients.forEach((client) => client.terminate());
  return {
    hooks: {
      execs,
      folderOf: (pod) => containers.folderOf(pod),
      withoutShell: (container) => void containers.withoutShell.add(container),
      serve: (pod, port, localPort) => void localPorts.set(`${pod}:${port}`, localPort),
    },
    cut,
    stop() {
      sockets.close();
      cut();
      containers.stop();
    },
  };
}
