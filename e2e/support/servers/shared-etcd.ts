import net from 'node:net';
import { onAbort } from '@/lib/async/lifetime';
import { startEtcd, type Etcd } from './etcd';
import { findPrograms } from './programs';
import { listenUntil } from './proxies';
import { Supervisor } from './supervisor';

export const BY_KIND = '/registry/{resource}/clusters/{cluster}';
export const BY_CLUSTER = '/{cluster}/{resource}';

/** `path` is `[NAMESPACE/]NAME`. */
export function keyIn(template: string, cluster: string, folder: string, path: string): string {
  return `${template.replace('{resource}', folder).replace('{cluster}', cluster)}/${path}`;
}

/** The folder and the path of a key that one API server wrote under its prefix. */
export function partsOf(key: string, prefix: string): [folder: string, path: string] {
  const parts = key.slice(prefix.length + 1).split('/');
  const length = parts[0] === 'services' || parts[0]!.includes('.') ? 2 : 1;
  return [parts.slice(0, length).join('/'), parts.slice(length).join('/')];
}

/** An etcd without any API server. */
export async function startSharedEtcd(
  signal: AbortSignal,
  tls?: Parameters<typeof startEtcd>[2],
): Promise<Etcd> {
  const programs = await findPrograms(['etcd']);
  const supervisor = new Supervisor();
  onAbort(signal, () => void supervisor.stop());
  return startEtcd(supervisor, programs.etcd, tls);
}

/** A TCP relay to an etcd, into which a test injects network faults. */
export interface Relay {
  url: string;
  /** `refusing` closes each new connection at once, and `silent` swallows all that is sent. */
  mode: 'open' | 'refusing' | 'silent';
  /** Closes the connections that there are. */
  cut(): void;
}

export async function startRelay(target: string, signal: AbortSignal): Promise<Relay> {
  const sockets = new Set<net.Socket>();
  const relay: Relay = {
    url: '',
    mode: 'open',
    cut: () => sockets.forEach((one) => one.destroy()),
  };
  const server = net.createServer((client) => {
    if (relay.mode === 'refusing') return void client.destroy();
    const upstream = net.connect(Number(new URL(target).port), '127.0.0.1');
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from.setNoDelay());
      from.on('data', (chunk) => relay.mode === 'silent' || to.write(chunk));
      from.on('error', () => undefined).on('close', () => sockets.delete(from) && to.destroy());
    }
  });
  relay.url = `http://${await listenUntil(server, signal)}`;
  return relay;
}
