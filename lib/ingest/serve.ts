import { Channel, type Port } from '@/lib/async/channel';
import { collectGarbage } from '@/lib/async/garbage';
import { childController, onAbort } from '@/lib/async/lifetime';
import { kindId } from '@/lib/kube/reference';
import { ApiServerSource } from '@/lib/sources/api-server/api-server-source';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import { EtcdStore } from '@/lib/sources/etcd/etcd-store';
import { withShardFilter } from '@/lib/sources/shard-filter';
import type { Source } from '@/lib/sources/source';
import { SourceError } from '@/lib/sources/source-error';
import { ClusterClient } from '@/lib/sources/transport/client';
import { systemNetwork } from '@/lib/sources/transport/connection-pool';
import { buffersOf, repack } from '@/lib/storage/bodies/block';
import { withClusterIdentity } from '@/lib/storage/identity';
import { keyLayout } from '@/lib/storage/key-layout';
import { unreadFieldsOf, type Projection } from '@/lib/storage/projection';
import { Reflector } from '@/lib/storage/reflector';
import { InformerSink, type CacheChannel } from './informer-sink';
import { ClusterLoad, ListScheduler } from './list-scheduler';
import { paced } from './paced-source';
import type { CacheCalls, InformerSpec, IngestCalls } from './protocol';
import { WatchBatcher } from './watch-batcher';

interface Upstream {
  client: ClusterClient | EtcdStore;
  load: ClusterLoad;
  lifetime: AbortController;
}

/**
 * The ingest thread. It holds the sockets of all lists and watches, and turns their objects into
 * rows and compressed bodies. It keeps no state that the main thread could not give to a
 * replacement.
 */
export function serveIngest(port: Port, signal: AbortSignal, network = systemNetwork): void {
  const { clock } = network;
  const upstreams = new Map<number, Upstream>();
  const informers = new Map<number, AbortController>();
  const batchers = new Map<string, { batcher: WatchBatcher; users: number }>();
  const scheduler = new ListScheduler(clock, signal);

  const cache: CacheChannel = new Channel<CacheCalls, IngestCalls>(port, {
    openClient(id, endpoint) {
      const lifetime = childController(signal);
      const client = new ClusterClient(endpoint, credentialsOf(id), lifetime.signal, network);
      upstreams.set(id, { client, load: new ClusterLoad(), lifetime });
      onAbort(lifetime.signal, () => upstreams.delete(id));
    },
    openEtcd(id, spec) {
      const lifetime = childController(signal);
      const client = new EtcdStore(
        spec,
        (report) => cache.tell('etcdReported', id, report),
        clock,
        lifetime.signal,
      );
      upstreams.set(id, { client, load: new ClusterLoad(), lifetime });
      onAbort(lifetime.signal, () => upstreams.delete(id));
    },
    probeEtcd(id) {
      const client = upstreams.get(id)?.client;
      if (client instanceof EtcdStore) client.probeNow();
    },
    closeClient: (id) => upstreams.get(id)?.lifetime.abort(),
    backOff: (id, until) => upstreams.get(id)?.load.backOff(until),
    openInformer(id, clientId, spec) {
      const upstream = upstreams.get(clientId);
      if (upstream) void runInformer(id, upstream, spec);
    },
    closeInformer: (id) => informers.get(id)?.abort(),
    prefer: (kind) => scheduler.prefer(kind),
    collectGarbage,
    repack,
  });

  /** Credential plugins run on the main thread, which limits how many run at once. */
  function credentialsOf(client: number): CredentialProvider {
    return {
      async get() {
        const answer = await cache.ask('credentials', [client]);
        if (!('failure' in answer)) return answer;
        const { code, reason, message } = answer.failure;
        throw new SourceError(code, message, { reason });
      },
      rejected: (generation) => cache.tell('credentialsRejected', client, generation),
      accepted: () => cache.tell('credentialsAccepted', client),
    };
  }

  function batcherFor(projection: Projection, until: AbortSignal): WatchBatcher {
    const key = JSON.stringify(projection);
    const shared = batchers.get(key) ?? {
      users: 0,
      batcher: new WatchBatcher(
        projection,
        (batch, owners, progress) =>
          cache.ask('apply', [batch, owners, progress], buffersOf(batch.blocks)),
        clock,
        signal,
      ),
    };
    batchers.set(key, shared);
    shared.users++;
    onAbort(until, () => --shared.users === 0 && batchers.delete(key));
    return shared.batcher;
  }

  function sourceOf({ client, load }: Upstream, spec: InformerSpec, until: AbortSignal): Source {
    const { partition, projection, watchSilenceMs } = spec;
    const { served } = projection;
    const { cluster } = partition;
    const layout = keyLayout(served);
    const keyOf = (namespace: string, name: string): string =>
      layout.keyOf({ cluster, namespace, name });
    const part = { served, keyOf, namespace: partition.namespace };
    if (client instanceof EtcdStore) return client.sourceFor(cluster, part, until);
    const source = new ApiServerSource({
      ...part,
      client,
      watchSilenceMs,
      unreadFields: unreadFieldsOf(projection),
    });
    return paced(source, scheduler, load, { kind: kindId(served), order: spec.listOrder });
  }

  async function runInformer(id: number, upstream: Upstream, spec: InformerSpec): Promise<void> {
    const { projection } = spec;
    const lifetime = childController(upstream.lifetime.signal);
    informers.set(id, lifetime);

    const layout = keyLayout(projection.served);
    const source = withClusterIdentity(layout)(
      withShardFilter(sourceOf(upstream, spec, lifetime.signal), spec.share),
    );
    const sink = new InformerSink(id, projection, cache, batcherFor(projection, lifetime.signal));
    await new Reflector(source, sink, { ...spec, clock, signal: lifetime.signal }).run();
    lifetime.abort();
    informers.delete(id);
  }
}
