import type { BackoffPolicy } from '@/lib/async/backoff';
import { Channel, type Port } from '@/lib/async/channel';
import { systemClock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { ControllerDefinition } from '@/lib/controllers/definition';
import type { HostCalls, RegistryCalls } from '@/lib/controllers/protocol';
import { CacheClient, type HostChannel } from './cache-client';
import { Registry } from './registry';

const REPORT_MS = 100;

/** Each refusal is a line in the cluster's audit log, so the longest wait is long. */
const BACKOFF: BackoffPolicy = { firstMs: 500, longestMs: 60_000, forgetAfterMs: 600_000 };

/** The registry's thread. It keeps nothing that a successor could not work out from the cache. */
export function serveRegistry(
  port: Port,
  definitions: readonly ControllerDefinition[],
  signal: AbortSignal,
  { backoff = BACKOFF, clock = systemClock } = {},
): void {
  let lastSerial = 0;
  const host: HostChannel = new Channel<HostCalls, RegistryCalls>(port, {
    configure: (settings) => void (registry.settings = settings),
    setCrds(clusters, serial) {
      lastSerial = serial;
      for (const [cluster, crds] of clusters) registry.setCrds(cluster, crds);
      onChange();
    },
    update: (updates) => cache.receive(updates),
    restart: (name) => registry.restart(name),
  });

  const report = new Timer(clock, signal, () => host.tell('report', registry.report(), lastSerial));
  const onChange = (): void => report.setWithin(REPORT_MS);

  const cache = new CacheClient(host);
  const registry = new Registry(definitions, { cache, backoff, clock, onChange }, signal);
}
