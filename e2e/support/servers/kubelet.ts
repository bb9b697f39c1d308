import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { serveStreams, type StreamHooks } from './kubelet-streams/streams';
import type { RealCluster, ApiServers } from './real-fleet';

export const NODE = 'node-1';

interface ContainerLog {
  current: string[];
  previous?: string[];
  followers: Set<ServerResponse>;
}

/**
 * Serves logs, exec, attach and port-forward to a real API server, as the kubelet of its one Node.
 * An exec runs a program of this machine, and an attach echoes its input.
 */
export interface Kubelet extends StreamHooks {
  /** A container is named `NAMESPACE/POD/CONTAINER`. */
  write(container: string, text: string, time?: Date): void;
  /** Makes the lines so far the previous run's log, and ends the streams that follow them. */
  restart(container: string): void;
  /** Breaks the connection of every log follower, exec, attach and port-forward. */
  cut(): void;
  following(): number;
  /** Also kills what the execs started, and removes the pods' folders. */
  stop(): void;
}

export async function startKubelet(fleet: ApiServers, cluster: RealCluster): Promise<Kubelet> {
  const logs = new Map<string, ContainerLog>();
  const logOf = (container: string): ContainerLog => {
    if (!logs.has(container)) logs.set(container, { current: [], followers: new Set() });
    return logs.get(container)!;
  };
  const followers = () => [...logs.values()].flatMap((log) => [...log.followers]);

  // Without a client certificate, any user of this machine could run programs as this one.
  const tls = {
    ...(await fleet.ca.issueServer(['127.0.0.1'])),
    ca: fleet.ca.cert,
    requestCert: true,
  };
  const server = createServer(tls, (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '', 'https://127.0.0.1');
    const log = logOf(pathname.replace('/containerLogs/', ''));
    const lines = query.has('previous') ? log.previous : log.current;
    if (!lines) return void response.writeHead(400).end('previous terminated container not found');
    const since = Date.parse(query.get('sinceTime') ?? '') || 0;
    const due = lines
      .slice(-Number(query.get('tailLines') ?? lines.length))
      .filter((line) => Date.parse(line.slice(0, line.indexOf(' '))) >= since);
    response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
    response.write(due.join(''));
    if (!query.has('follow')) return void response.end();
    log.followers.add(response);
    response.once('close', () => log.followers.delete(response));
  });
  const streams = serveStreams(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');

  await cluster.create('/api/v1/nodes', {
    metadata: { name: NODE },
    status: {
      addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
      conditions: [{ type: 'Ready', status: 'True' }],
      daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
    },
  });
  return {
    ...streams.hooks,
    write(container, text, time = new Date()) {
      const line = `${time.toISOString()} ${text}\n`;
      logOf(container).current.push(line);
      for (const follower of logOf(container).followers) follower.write(line);
    },
    restart(container) {
      const log = logOf(container);
      log.previous = log.current;
      log.current = [];
      for (const follower of log.followers) follower.end();
      log.followers.clear();
    },
    cut() {
      followers().forEach((follower) => follower.destroy());
      streams.cut();
    },
    following: () => followers().length,
    stop() {
      streams.stop();
      server.close();
      server.closeAllConnections();
    },
  };
}
