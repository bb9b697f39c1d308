import { onAbort } from '@/lib/async/lifetime';
import { SerialQueue } from '@/lib/async/serial-queue';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import type { EtcdReport, EtcdSpec } from '@/lib/sources/etcd/etcd-store';
import { type Packing, type Block, type Body } from '@/lib/storage/bodies/block';
import type { KindStore } from '@/lib/storage/kind-store';
import { IngestThread, type InformerReceiver, type ThreadOptions } from './ingest-thread';

export interface IngestOptions extends ThreadOptions {
  mostThreads: number;
}

/** A thread costs about 50 MB, so another starts only when each has this many clusters. */
const CLIENTS_BEFORE_ANOTHER = 3;

/** The ingest threads. Each cluster is read by one of them, for as long as its connection lasts. */
export class Ingest {
  private readonly queue = new SerialQueue<KindStore>();
  private readonly threads: IngestThread[];
  private readonly threadOf = new Map<number, IngestThread>();
  private nextClient = 1;
  private repacks = 0;

  constructor(private readonly options: IngestOptions) {
    this.threads = [new IngestThread(options, this.queue)];
  }

  /** Opens a client for one cluster. The cluster's informers share its connections. */
  openClient(endpoint: Endpoint, user: CredentialProvider, signal: AbortSignal): number {
    const [id, thread] = this.assign(signal);
    thread.openClient(id, endpoint, user, signal);
    return id;
  }

  /** A client for all the clusters of one etcd. */
  openEtcd(spec: EtcdSpec, take: (report: EtcdReport) => void, signal: AbortSignal): number {
    const [id, thread] = this.assign(signal);
    thread.openEtcd(id, spec, take, signal);
    return id;
  }

  probeEtcd(client: number): void {
    this.threadOf.get(client)?.probeEtcd(client);
  }

  backOff(client: number, until: number): void {
    this.threadOf.get(client)?.backOff(client, until);
  }

  openInformer(client: number, receiver: InformerReceiver, signal: AbortSignal): void {
    this.threadOf.get(client)?.openInformer(client, receiver, signal);
  }

  prefer(kind: string): void {
    for (const thread of this.threads) thread.prefer(kind);
  }

  collectGarbage(): void {
    for (const thread of this.threads) thread.collectGarbage();
  }

  repack(bodies: Body[], packing?: Packing): Promise<Block[]> {
    return this.threads[this.repacks++ % this.threads.length]!.repack(bodies, packing);
  }

  private assign(signal: AbortSignal): [client: number, thread: IngestThread] {
    const { threads, options } = this;
    let thread = threads.reduce((best, one) => (one.clientCount < best.clientCount ? one : best));
    if (thread.clientCount >= CLIENTS_BEFORE_ANOTHER && threads.length < options.mostThreads) {
      threads.push((thread = new IngestThread(options, this.queue)));
    }
    const id = this.nextClient++;
    this.threadOf.set(id, thread);
    onAbort(signal, () => this.threadOf.delete(id));
    return [id, thread];
  }
}
