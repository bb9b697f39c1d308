import { setImmediate } from 'node:timers/promises';
import { Channel, type Handlers, type Thread } from '@/lib/async/channel';
import { onAbort } from '@/lib/async/lifetime';
import { SerialQueue } from '@/lib/async/serial-queue';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import type { EtcdReport, EtcdSpec } from '@/lib/sources/etcd/etcd-store';
import type { SkippedObject } from '@/lib/sources/source';
import { toSourceError, type Failure, failureOf } from '@/lib/sources/source-error';
import { buffersOf, copiedOut, type Block, type Body } from '@/lib/storage/bodies/block';
import type { KindStore } from '@/lib/storage/kind-store';
import type { RowBatch } from '@/lib/storage/row-batch';
import type { CacheCalls, InformerProgress, InformerSpec, IngestCalls } from './protocol';

/** The main thread's end of one reflector. Nothing reaches it after its signal has aborted. */
export interface InformerReceiver {
  readonly store: KindStore;
  /** Asked for at the start, and again if the thread has to be replaced. */
  spec(): InformerSpec;
  beginList(): void;
  stage(batch: RowBatch): void;
  commitList(version: string, skipped: SkippedObject[]): Promise<void>;
  progressed(progress: InformerProgress): void;
  live(note: string): void;
  outdated(note: string, since: number): void;
  behind(): void;
  failed(failure: Failure, isRoutine: boolean): void;
}

/** Keeps a thread that dies at once from spinning. */
const RESPAWN_MS = 500;

const THREAD_DIED: Failure = {
  code: 'server',
  reason: 'WorkerRestarting',
  message: 'the ingest thread is being replaced',
};

/** The main thread's handle on the ingest thread. A thread that dies is replaced and catches up. */
export class Ingest {
  private channel: Channel<IngestCalls, CacheCalls> | undefined;
  private readonly links = new Map<number, { endpoint: Endpoint; user: CredentialProvider }>();
  private readonly etcds = new Map<number, { spec: EtcdSpec; take(report: EtcdReport): void }>();
  private informers = new Map<number, { link: number; receiver: InformerReceiver }>();
  /** The latest last. */
  private readonly preferred = new Set<string>();
  /** Watch events may wait for enrichers, and nothing about their kind may overtake them. */
  private readonly queue = new SerialQueue<KindStore>();
  private nextId = 1;

  constructor(
    private readonly spawn: () => Thread,
    private readonly onDeath: (cause: unknown) => void,
    private readonly signal: AbortSignal,
  ) {
    this.start();
  }

  /** A client for one member, whose connections its informers share. */
  openClient(endpoint: Endpoint, user: CredentialProvider, signal: AbortSignal): number {
    const id = this.nextId++;
    this.links.set(id, { endpoint, user });
    this.channel?.tell('openClient', id, endpoint);
    onAbort(signal, () => {
      this.links.delete(id);
      this.channel?.tell('closeClient', id);
    });
    return id;
  }

  /** A link for all the clusters of one etcd. */
  openEtcd(spec: EtcdSpec, take: (report: EtcdReport) => void, signal: AbortSignal): number {
    const id = this.nextId++;
    this.etcds.set(id, { spec, take });
    this.channel?.tell('openEtcd', id, spec);
    onAbort(signal, () => {
      this.etcds.delete(id);
      this.channel?.tell('closeClient', id);
    });
    return id;
  }

  probeEtcd(link: number): void {
    this.channel?.tell('probeEtcd', link);
  }

  backOff(link: number, until: number): void {
    this.channel?.tell('backOff', link, until);
  }

  openInformer(link: number, receiver: InformerReceiver, signal: AbortSignal): void {
    const id = this.nextId++;
    this.informers.set(id, { link, receiver });
    this.channel?.tell('openInformer', id, link, receiver.spec());
    onAbort(signal, () => {
      this.informers.delete(id);
      this.channel?.tell('closeInformer', id);
    });
  }

  prefer(kind: string): void {
    this.preferred.delete(kind);
    this.preferred.add(kind);
    this.channel?.tell('prefer', kind);
  }

  async repack(bodies: Body[]): Promise<Block[]> {
    if (!this.channel) throw new Error(THREAD_DIED.message);
    const sent = copiedOut(bodies);
    return this.channel.ask(
      'repack',
      [sent],
      buffersOf([...new Set(sent.map(({ block }) => block))]),
    );
  }

  private start(): void {
    const thread = this.spawn();
    const channel = new Channel<IngestCalls, CacheCalls>(thread, this.handlers());
    this.channel = channel;
    const forget = onAbort(this.signal, () => void thread.terminate());
    let cause: unknown = 'it exited';
    thread.once('error', (error) => (cause = error));
    thread.once('exit', () => {
      forget();
      channel.close();
      this.channel = undefined;
      if (!this.signal.aborted) this.replaceThread(cause);
    });

    for (const kind of this.preferred) channel.tell('prefer', kind);
    for (const [id, { endpoint }] of this.links) channel.tell('openClient', id, endpoint);
    for (const [id, { spec }] of this.etcds) channel.tell('openEtcd', id, spec);
    for (const [id, { link, receiver }] of this.informers) {
      channel.tell('openInformer', id, link, receiver.spec());
    }
  }

  private replaceThread(cause: unknown): void {
    this.onDeath(cause);
    for (const { receiver } of [...this.informers.values()]) receiver.failed(THREAD_DIED, false);
    const timer = setTimeout(() => {
      forget();
      this.start();
    }, RESPAWN_MS);
    const forget = onAbort(this.signal, () => clearTimeout(timer));
  }

  private handlers(): Handlers<CacheCalls> {
    const receiverOf = (informer: number): InformerReceiver | undefined =>
      this.informers.get(informer)?.receiver;
    const inOrder = async (
      informer: number,
      action: (receiver: InformerReceiver) => unknown,
    ): Promise<void> => {
      const receiver = receiverOf(informer);
      if (receiver)
        await this.queue.pass(
          receiver.store,
          () => this.informers.has(informer) && action(receiver),
        );
    };
    return {
      credentials: async (link) => {
        try {
          const user = this.links.get(link)?.user;
          if (!user) throw new Error('the connection was closed');
          return await user.get();
        } catch (error) {
          return { failure: failureOf(toSourceError(error)) };
        }
      },
      credentialsRejected: (link, generation) => this.links.get(link)?.user.rejected(generation),
      credentialsAccepted: (link) => this.links.get(link)?.user.accepted(),
      etcdReported: (link, report) => this.etcds.get(link)?.take(report),
      beginList: (informer) => inOrder(informer, (receiver) => receiver.beginList()),
      stage: (informer, batch) => inOrder(informer, (receiver) => receiver.stage(batch)),
      commitList: (informer, version, skipped) =>
        inOrder(informer, (receiver) => receiver.commitList(version, skipped)),
      apply: async (batch, informers, progress) => {
        const store = progress.map(({ informer }) => receiverOf(informer)).find(Boolean)?.store;
        const apply = (): void => {
          store?.apply(batch, (index) => this.informers.has(informers[index]!));
          for (const step of progress) receiverOf(step.informer)?.progressed(step);
        };
        if (store) await this.queue.pass(store, apply, store.prefetch(batch));
        // Node takes up to 1,000 messages in a turn, and each prompt answer would bring another.
        await setImmediate();
      },
      live: (informer, note) => inOrder(informer, (receiver) => receiver.live(note)),
      outdated: (informer, ...told) => inOrder(informer, (receiver) => receiver.outdated(...told)),
      behind: (informer) => inOrder(informer, (receiver) => receiver.behind()),
      failed: (informer, failure, isRoutine) =>
        inOrder(informer, (receiver) => receiver.failed(failure, isRoutine)),
    };
  }
}
