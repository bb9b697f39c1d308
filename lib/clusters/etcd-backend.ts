import type { StoreView, SharedStore } from '@/lib/sources/cluster-config';
import { type BackendListener, ClusterBackend, type Capabilities } from './backend';

const CAPABILITIES: Capabilities = {
  directReads: false,
  writes: false,
  logs: false,
  accessReviews: false,
  wholeSecrets: true,
  visibleTo: 'admins',
};

/** One cluster of a shared etcd. It sends nothing itself, and passes on what the store has found. */
export class EtcdBackend extends ClusterBackend {
  readonly capabilities = CAPABILITIES;
  readonly server: string;

  constructor(
    private readonly cluster: string,
    private readonly store: SharedStore,
  ) {
    super();
    this.server = store.server;
  }

  start(listener: BackendListener, signal: AbortSignal): void {
    let knownGeneration = '';
    let knownFailure: string | undefined;
    const onView = ({ ingestClient, generation, failure, catalog }: StoreView): void => {
      if (knownGeneration && generation !== knownGeneration) {
        listener.replaced('etcd has been restored or replaced');
        knownFailure = undefined;
      }
      knownGeneration = generation;
      if (failure) {
        this.lastAnswerAt = Date.parse(failure.since);
        if (failure.message !== knownFailure) listener.disconnected(failure);
      } else if (catalog) {
        listener.connected(catalog, () => ({ ingestClient }));
      }
      knownFailure = failure?.message;
    };
    listener.connecting('reading etcd');
    this.store.follow(this.cluster, onView, signal);
  }

  override probeNow(): void {
    this.store.probeNow();
  }
}
