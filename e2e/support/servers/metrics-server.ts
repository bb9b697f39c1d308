import { once } from 'node:events';
import { createServer } from 'node:https';
import {
  type AddressInfo,
  createServer as createListener,
  type Server,
  type Socket,
} from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createCa } from '@/e2e/support/certificates';
import { ApiServer } from '@/lib/demo/server/api-server';
import { Exchange } from '@/lib/demo/server/exchange';
import type { Measurement } from '@/lib/demo/server/metrics';

type Kubectl = (args: string[], stdin?: string) => Promise<string>;

export interface MetricsServer {
  /** What it answers for this pod or node from now on. */
  set(kind: 'pods' | 'nodes', namespace: string, name: string, usage: Measurement): void;
  /** Also takes it out of the cluster. */
  stop(): Promise<void>;
}

const NAME = 'v1beta1.metrics.k8s.io';
const READY_TIMEOUT_MS = 60_000;

async function onLoopback(): Promise<Server> {
  const listener = createListener();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return listener;
}

/**
 * A stand-in for metrics-server behind a real API server, which authorizes each request and passes
 * it on. `listener` must be on the API server's loopback. Resolves once `kubectl top` finds the API.
 */
export async function startMetricsServer(
  kubectl: Kubectl,
  listener?: Server,
): Promise<MetricsServer> {
  const api = new ApiServer({ metrics: true });
  const web = createServer(
    await (await createCa()).issueServer(['127.0.0.1']),
    (request, response) => {
      request.headers.authorization = `Bearer ${api.token}`;
      api.handle(new Exchange(request, response));
    },
  );
  const sockets = new Set<Socket>();
  const listening = listener ?? (await onLoopback());
  listening.on('connection', (socket) => web.emit('connection', sockets.add(socket) && socket));

  const { port } = listening.address() as AddressInfo;
  const service = { namespace: 'kube-system', name: 'metrics-server' };
  const items = [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: service,
      spec: { type: 'ExternalName', externalName: '127.0.0.1' },
    },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: NAME },
      spec: {
        service: { ...service, port },
        group: 'metrics.k8s.io',
        version: 'v1beta1',
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    },
  ];
  const manifest = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await kubectl(['create', '--validate=false', '--filename=-'], manifest);
  await kubectl(['wait', `apiservice/${NAME}`, '--for=condition=Available', '--timeout=60s']);
  const deadline = Date.now() + READY_TIMEOUT_MS;
  while (!(await kubectl(['api-resources']).catch(String)).includes('PodMetrics')) {
    if (Date.now() > deadline) throw new Error(`${NAME} did not appear in discovery`);
    await sleep(100);
  }

  return {
    set(kind, namespace, name, usage) {
      api.store.put(kind, { metadata: { namespace, name } });
      api.metrics.set(kind, namespace, name, usage);
    },
    async stop() {
      await kubectl(['delete', '--filename=-'], manifest);
      listening.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
