import { isCurrent } from '@/lib/api/coverage';
import { onChange, Revision, waitUntil } from '@/lib/async/changes';
import { childController } from '@/lib/async/lifetime';
import type { OnDemandWorker } from '@/lib/async/on-demand-worker';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { METRICS_GROUP, metricsKindOf } from '@/lib/kube/metrics';
import { resourcePath } from '@/lib/kube/reference';
import { type Failure, failureOf, SourceError, toSourceError } from '@/lib/sources/source-error';
import { readBody } from '@/lib/sources/transport/client';
import type { Pacer } from './pacer';
import type { Samples, UsageCalls } from './samples';
import type { UsageColumns } from './usage-columns';

export interface PollContext {
  fleet: Pick<Fleet, 'clusters' | 'changes' | 'clock'>;
  worker: OnDemandWorker<UsageCalls>;
  /** Someone waits for a first poll, so those come more quickly than the later ones. */
  pacers: { first: Pacer; later: Pacer };
}

/** How the polls of one cluster, or of one namespace in it, have gone. */
export interface PollState {
  /** When the rows last got samples. */
  answeredAt?: number;
  /** The time of the oldest sample of that answer. */
  oldestAt?: number;
  /** Why the last poll failed, if it did. */
  failure?: Failure;
}

interface Poll extends PollState {
  wantedAt: number;
  /** The `listingOf` the rows when they were last polled. */
  listing?: string;
}

/** metrics-server's stock manifest measures this often. */
const PERIOD_MS = 15_000;
/** Each poll makes live answers ask again, so one that nobody has asked for in this long has no viewer. */
const IDLE_MS = 45_000;
/** Each notice makes all live answers compile again. */
const NOTICE_GAP_MS = 1000;
/** metrics.k8s.io has no paging. This is room for 500,000 pods in one cluster. */
const LARGEST_ANSWER_MIB = 256;
const SILENCE_MS = 30_000;

/** Polls the usage of pods or of nodes, wherever somebody has asked for it lately. */
export class UsagePoller {
  /** By cluster, and then by namespace, where '' is the whole cluster. */
  private readonly polls = new Map<string, Map<string, Poll>>();
  private readonly news = new Revision();

  constructor(
    private readonly kind: CachedKind,
    readonly columns: UsageColumns,
    private readonly context: PollContext,
  ) {
    const { clock } = context.fleet;
    onChange(this.news, { gapMs: NOTICE_GAP_MS, clock, signal: kind.signal }, () =>
      columns.changes.raise(),
    );
  }

  /** Rows that have been listed since the last poll lack their samples, so that poll no longer counts. */
  stateOf(cluster: string, namespace: string): PollState {
    const poll = this.polls.get(cluster)?.get(namespace);
    return poll && !this.isRelisted(cluster, namespace, poll) ? poll : {};
  }

  want(cluster: string, namespace: string): void {
    const wantedAt = this.context.fleet.clock.now();
    const polls = this.polls.get(cluster) ?? new Map<string, Poll>();
    this.polls.set(cluster, polls);
    const known = polls.get(namespace);
    if (known) return void (known.wantedAt = wantedAt);
    polls.set(namespace, { wantedAt });
    void this.run(cluster, namespace, polls.get(namespace)!);
  }

  private async run(cluster: string, namespace: string, poll: Poll): Promise<void> {
    const { fleet, pacers } = this.context;
    const { clock, changes } = fleet;
    const { signal } = this.kind;
    const isWanted = (): boolean => !signal.aborted && clock.now() - poll.wantedAt < IDLE_MS;
    const waiting = { changes, clock, signal, timeoutMs: PERIOD_MS };
    const isRelisted = (): boolean => this.isRelisted(cluster, namespace, poll);
    const hasRows = (): boolean =>
      this.kind.informerSets.get(cluster)?.hasListWithin(namespace ? [namespace] : []) ?? false;
    for (let size = 0; isWanted();) {
      if (!(await waitUntil(hasRows, waiting))) {
        this.news.raise();
        continue;
      }
      const isFirst = isRelisted();
      await (isFirst
        ? pacers.first.turn(this.sizeOf(cluster, namespace), signal)
        : pacers.later.turn(size, signal));
      const listing = this.listingOf(cluster, namespace);
      size = await this.poll(cluster, namespace, poll);
      poll.listing = listing ?? poll.listing;
      if (isFirst && !this.isAnyUnanswered()) this.columns.changes.raise();
      this.news.raise();
      await waitUntil(isRelisted, waiting);
    }
    await this.end(cluster, namespace);
  }

  /** It changes whenever the rows' informers have started afresh. Undefined while they are not current. */
  private listingOf(cluster: string, namespace: string): string | undefined {
    const status = this.kind.informerSets.get(cluster)?.statusWithin(namespace ? [namespace] : []);
    return status && isCurrent(status.state) ? status.since : undefined;
  }

  private isRelisted(cluster: string, namespace: string, { listing }: Poll): boolean {
    return (this.listingOf(cluster, namespace) ?? listing) !== listing;
  }

  private isAnyUnanswered(): boolean {
    return [...this.polls.values()].some((polls) =>
      [...polls.values()].some(({ answeredAt, failure }) => answeredAt === undefined && !failure),
    );
  }

  /** About how many samples a first poll will bring. */
  private sizeOf(cluster: string, namespace: string): number {
    const { dictionary } = this.kind.store.table.cluster;
    return namespace ? 0 : dictionary.usesOf(dictionary.codeOf(cluster) ?? 0);
  }

  /** Returns how many samples it brought. */
  private async poll(cluster: string, namespace: string, poll: Poll): Promise<number> {
    const { signal } = this.kind;
    let samples: Samples;
    try {
      samples = await this.fetch(cluster, namespace);
    } catch (error) {
      poll.failure = failureOf(toSourceError(error));
      return 0;
    }
    await this.columns.replace(cluster, samples, (one) => !namespace || one === namespace, signal);
    Object.assign(poll, {
      answeredAt: this.context.fleet.clock.now(),
      oldestAt: samples.at.reduce((oldest, at) => (at < oldest ? at : oldest), Infinity),
      failure: undefined,
    });
    return samples.names.length;
  }

  private async fetch(cluster: string, namespace: string): Promise<Samples> {
    const connection = this.context.fleet.clusters.find(cluster)?.connection;
    const served = connection?.catalog.resources.get(metricsKindOf(this.kind.info.id));
    if (!connection?.client) throw new SourceError('unreachable', 'the cluster does not answer');
    if (!served) throw new SourceError('not-found', `${METRICS_GROUP} is not served`);
    const request = childController(connection.signal);
    try {
      const path = resourcePath(served, namespace);
      const response = await connection.client.request({
        path,
        silenceMs: SILENCE_MS,
        signal: request.signal,
      });
      const json = await readBody(response, LARGEST_ANSWER_MIB);
      // A small Buffer is cut from a pool that others use.
      const own = json.length === json.buffer.byteLength ? json : new Uint8Array(json);
      const samples = await this.context.worker.ask(
        'readSamples',
        [own],
        [own.buffer as ArrayBuffer],
      );
      if (!samples) throw new SourceError('server', 'the answer is not a list of metrics');
      return samples;
    } finally {
      request.abort();
    }
  }

  /** Values that nothing renews are taken away, so that none is ever shown as if it were current. */
  private async end(cluster: string, namespace: string): Promise<void> {
    const polls = this.polls.get(cluster)!;
    polls.delete(namespace);
    if (polls.size === 0) this.polls.delete(cluster);
    if (this.polls.size === 0) return this.columns.drop();
    const isPolled = (one: string): boolean => polls.get(one)?.answeredAt !== undefined;
    const isLeft = (one: string): boolean =>
      (!namespace || one === namespace) && !isPolled(one) && !isPolled('');
    await this.columns.replace(cluster, undefined, isLeft, this.kind.signal);
    this.news.raise();
  }
}
