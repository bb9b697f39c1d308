import { setImmediate } from 'node:timers/promises';
import type { BackoffPolicy } from '@/lib/async/backoff';
import { Channel, type Handlers, type Thread } from '@/lib/async/channel';
import type { Clock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import { SerialQueue } from '@/lib/async/serial-queue';
import { SupervisedWorker } from '@/lib/async/supervised-worker';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import type { EtcdReport, EtcdSpec } from '@/lib/sources/etcd/etcd-store';
import type { SkippedObject } from '@/lib/sources/source';
import { toSourceError, type Failure, failureOf } from '@/lib/sources/source-error';
import {
  type Packing,
  buffersOf,
  copiedOut,
  type Block,
  type Body,
} from '@/lib/storage/bodies/block';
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

/** The pause keeps a thread that dies at once from spinning. */
const RESTART: BackoffPolicy = { firstMs: 500, longestMs: 500, forgetAfterMs: 0 };

const THREAD_DIED: Failure = {
  code: 'server',
  reason: 'WorkerRestarting',
  message: 'the ingest thread is being replaced',
};

export interface ThreadOptions {
  spawn(): Thread;
  onDeath(cause: unknown): void;
  clock: Clock;
  signal: AbortSignal;
}

/** The main thread's handle on one ingest thread. A thread that dies is replaced and catches up. */
export class IngestThread {
  private readonly worker: SupervisedWorker<IngestCalls, CacheCalls>;
  private readonly clients = new Map<number, { endpoint: Endpoint; user: CredentialProvider }>();
  private readonly etcds = new Map<number, { spec: EtcdSpec; take(report: EtcdReport): void }>();
  private informers = new Map<number, { client: number; receiver: InformerReceiver }>();
  private nextInformer = 1;

  constructor(
    { spawn, onDeath, clock, signal }: ThreadOptions,
    /** Watch events may wait for enrichers, and nothing about their kind may overtake them. */
    private readonly queue: SerialQueue<KindStore>,
  ) {
    this.worker = new SupervisedWorker({
      spawn,
      handlers: () => this.handlers(),
      onStart: (channel) => this.reopenAll(channel),
      onDeath: (cause) => {
        onDeath(cause);
        for (const { receiver } of [...this.informers.values()])
          receiver.failed(THREAD_DIED, false);
      },
      restart: RESTART,
      clock,
      signal,
    });
    this.worker.start();
  }

  private get channel(): Channel<IngestCalls, CacheCalls> | undefined {
    return this.worker.channel;
  }

  get clientCount(): number {
    return this.clients.size + this.etcds.size;
  }

  openClient(id: number, endpoint: Endpoint, user: CredentialProvider, signal: AbortSignal): void {
    this.clients.set(id, { endpoint, user });
    this.channel?.tell('openClient', id, endpoint);
    onAbort(signal, () => {
      this.clients.delete(id);
      this.channel?.tell('closeClient', id);
    });
  }

  openEtcd(
    id: number,
    spec: EtcdSpec,
    take: (report: EtcdReport) => void,
    signal: AbortSignal,
  ): void {
    this.etcds.set(id, { spec, take });
    this.channel?.tell('openEtcd', id, spec);
    onAbort(signal, () => {
      this.etcds.delete(id);
      this.channel?.tell('closeClient', id);
    });
  }

  probeEtcd(client: number): void {
    this.channel?.tell('probeEtcd', client);
  }

  backOff(client: number, until: number): void {
    this.channel?.tell('backOff', client, until);
  }

  openInformer(client: number, receiver: InformerReceiver, signal: AbortSignal): void {
    const id = this.nextInformer++;
    this.informers.set(id, { client, receiver });
    this.channel?.tell('openInformer', id, client, receiver.spec());
    onAbort(signal, () => {
      this.informers.delete(id);
      this.channel?.tell('closeInformer', id);
    });
  }

  prefer(kind: string): void {
    this.channel?.tell('prefer', kind);
  }

  collectGarbage(): void {
    this.channel?.tell('collectGarbage');
  }

  async repack(bodies: Body[], packing?: Packing): Promise<Block[]> {
    if (!this.channel) throw new Error(THREAD_DIED.message);
    const sent = copiedOut(bodies);
    return this.channel.ask(
      'repack',
      [sent, packing],
      buffersOf([...new Set(sent.map(({ block }) => block))]),
    );
  }

  private reopenAll(channel: Channel<IngestCalls, CacheCalls>): void {
    for (const [id, { endpoint }] of this.clients) channel.tell('openClient', id, endpoint);
    for (const [id, { spec }] of this.etcds) channel.tell('openEtcd', id, spec);
    for (const [id, { client, receiver }] of this.informers) {
      channel.tell('openInformer', id, client, receiver.spec());
    }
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
      credentials: async (client) => {
        try {
          const user = this.clients.get(client)?.user;
          if (!user) throw new Error('the connection was closed');
          return await user.get();
        } catch (error) {
          return { failure: failureOf(toSourceError(error)) };
        }
      },
      credentialsRejected: (client, generation) =>
        this.clients.get(client)?.user.rejected(generation),
      credentialsAccepted: (client) => this.clients.get(client)?.user.accepted(),
      etcdReported: (client, report) => this.etcds.get(client)?.take(report),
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
      outdated: (informer, ...args) => inOrder(informer, (receiver) => receiver.outdated(...args)),
      behind: (informer) => inOrder(informer, (receiver) => receiver.behind()),
      failed: (informer, failure, isRoutine) =>
        inOrder(informer, (receiver) => receiver.failed(failure, isRoutine)),
    };
  }
}
