import type { KubeObject } from '@/lib/kube/object';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Batch, ObjectChange, Source } from '@/lib/sources/source';
import type { KeyLayout } from './key-layout';

/** An object with its identity beside it. The identity is never written into the object. */
export interface Envelope {
  type: ObjectChange['type'];
  cluster: string;
  storageKey: string;
  object: KubeObject;
}

/** An envelope on its way into the cache. */
export interface IncomingEnvelope extends Envelope, ObjectIdentity {
  bytes: Uint8Array;
}

/**
 * Wraps a source so that each change has its cluster, namespace and name, which are read from its
 * key.
 */
export function withClusterIdentity(
  layout: KeyLayout,
): (source: Source) => Source<IncomingEnvelope> {
  function identify(batch: Batch<ObjectChange>): Batch<IncomingEnvelope> {
    const changes: IncomingEnvelope[] = [];
    const skipped = [...batch.skipped];
    for (const { type, key, object, bytes } of batch.changes) {
      const identity = layout.identityOf(key);
      if (!identity) {
        skipped.push({ key: undefined, message: `the key ${key} names no cluster` });
        continue;
      }
      const { cluster, namespace, name } = identity;
      changes.push({ type, cluster, namespace, name, storageKey: key, object, bytes });
    }
    return { changes, skipped, version: batch.version };
  }

  async function* identified(
    batches: AsyncIterable<Batch<ObjectChange>>,
  ): AsyncGenerator<Batch<IncomingEnvelope>> {
    for await (const batch of batches) yield identify(batch);
  }

  return (source) => ({
    list: (signal) => identified(source.list(signal)),
    watch: (...parameters) => identified(source.watch(...parameters)),
    latestVersion: (signal) => source.latestVersion(signal),
  });
}
