import { EVERYTHING } from '@/lib/access/scope';
import { waitUntil, anyChange } from '@/lib/async/changes';
import { nextTurn } from '@/lib/async/event-loop';
import { expired, type Position } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import { holdsObject } from '@/lib/kube/share';
import { isOlderVersion } from '@/lib/kube/versions';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import type { Cache, WrittenObject, Page, PageOptions, Selectors, CachedObject } from './cache';
import { Completeness } from './completeness';
import { Continuations, newListId, type OpenList } from './continuations';
import { watchLog } from './log-watch';
import type { ResourceRead } from './resource-read';
import { awaitVersion, filterOf } from './selection';
import { transitionOf } from './watch-queue';
import { withRows } from './table-rows';

const WRITE_TIMEOUT_MS = 2000;

type TakenList = Pick<OpenList, 'snapshot' | 'listState'>;

/** This replica's share of the cache, which is all of it unless there are shards. */
export class OwnCache implements Cache {
  readonly continuations: Continuations;
  readonly watch = watchLog;
  /** Equal lists that wait for their turn together get one snapshot. */
  private readonly waiting = new Map<string, Promise<TakenList>>();

  constructor(
    private readonly readers: Readers,
    signal: AbortSignal,
  ) {
    this.continuations = new Continuations(readers.clock, signal);
  }

  async hasAllShards(): Promise<boolean> {
    return true;
  }

  async find(read: ResourceRead, version: string): ReturnType<Cache['find']> {
    const reader = read.reader();
    await awaitVersion(version, reader.objectLog, this.readers.clock);
    const { namespace, name } = read.route;
    const found = reader.clusters.flatMap((cluster) => {
      const slot = reader.find({ cluster, namespace, name });
      return slot === undefined ? [] : [objectAt(reader, slot)];
    });
    return { found, completeness: new Completeness(read) };
  }

  async page(read: ResourceRead, options: PageOptions): Promise<Page> {
    const [open, from] = await this.open(read, options);
    const { snapshot, listState } = open;
    const { epoch, sequence, size } = snapshot;
    const to = options.limit > 0 ? Math.min(from + options.limit, size) : size;
    if (to === size) this.continuations.finish(open);
    return {
      position: { epoch, sequence },
      size,
      completeness: new Completeness(read, listState),
      rest: to < size ? { token: this.continuations.keep(open, to), size: size - to } : undefined,
      batches: withRows(snapshot.batches(from, to), read, options),
    };
  }

  /** A new list, or the one of a continue token, and where its next page begins. */
  async open(
    read: ResourceRead,
    options: Selectors & Partial<PageOptions>,
  ): Promise<[list: OpenList, position: number]> {
    const { labelSelector, fieldSelector, continueToken, resourceVersion = '' } = options;
    const { caller, spec, scope } = read;
    const request = JSON.stringify([caller.permissions.key, spec, labelSelector, fieldSelector]);
    if (continueToken) {
      const resumed = this.continuations.resume(continueToken, request);
      if (resumed[0].scope === scope.key) return resumed;
      throw new StatusError(410, 'your permissions have changed; list again');
    }
    const key = JSON.stringify([request, scope.key, resourceVersion, options.isExact]);
    const waiting = this.waiting.get(key) ?? this.snapshotInTurn(key, read, options);
    this.waiting.set(key, waiting);
    return [{ ...(await waiting), id: newListId(), request, scope: scope.key }, 0];
  }

  private async snapshotInTurn(
    key: string,
    read: ResourceRead,
    options: Selectors & Partial<PageOptions>,
  ): Promise<TakenList> {
    await nextTurn();
    this.waiting.delete(key);
    const { resourceVersion = '' } = options;
    const reader = read.reader();
    const log = reader.objectLog;
    const filter = filterOf(read, reader, options);
    const sequence = await awaitVersion(resourceVersion, log, this.readers.clock);
    if (sequence !== undefined && options.isExact) {
      // The cache has only the present state, which is right if nothing in the answer has changed
      // since that version.
      const since = log.since(sequence);
      if (!since || since.some((entry) => transitionOf(entry, reader, filter)))
        throw expired(resourceVersion);
    }
    return { snapshot: reader.snapshot(filter), listState: read.listState() };
  }

  async position(read: ResourceRead, version: string): ReturnType<Cache['position']> {
    const log = read.reader().objectLog;
    const sequence = (await awaitVersion(version, log, this.readers.clock)) ?? log.latest;
    return { position: { epoch: log.epoch, sequence }, completeness: new Completeness(read) };
  }

  async readYourWrite(written: WrittenObject): Promise<Position | undefined> {
    const { readers } = this;
    const { cluster, namespace, uid, resourceVersion, awaited } = written;
    const kind = readers.cachedKinds().find(({ id }) => id === written.kind);
    if (!kind || !holdsObject(readers.share, cluster, uid)) return undefined;
    // The cluster has just shown the caller this object, so no further permission is needed.
    const namespaces = namespace ? [namespace] : [];
    const reader = readers.open({
      kind,
      clusters: [cluster],
      namespaces,
      scope: EVERYTHING,
      withOtherShards: true,
    });
    const log = reader.objectLog;
    const versionAt = (slot: number): string => reader.column('resourceVersion').read(slot);
    const isBehind = (): boolean => {
      const slot = reader.find(written);
      if (slot === undefined) return awaited === 'version';
      if (awaited === 'absence') return reader.column('uid').read(slot) === uid;
      return isOlderVersion(versionAt(slot), resourceVersion);
    };
    if (awaited) {
      await waitUntil(() => !isBehind() || reader.objectCoverage().clusters[0]?.state !== 'live', {
        changes: anyChange(log.changes, readers.stateChanges),
        clock: readers.clock,
        timeoutMs: WRITE_TIMEOUT_MS,
      });
    }
    const slot = reader.find(written);
    if (slot === undefined || versionAt(slot) !== resourceVersion) return undefined;
    return { epoch: log.epoch, sequence: reader.sequenceOf(slot) };
  }
}

export function objectAt(reader: LiveReader, slot: number): CachedObject {
  return {
    cluster: reader.column('cluster').read(slot),
    key: `${reader.column('namespace').read(slot)}/${reader.column('name').read(slot)}`,
    body: reader.body(slot),
    epoch: reader.objectLog.epoch,
    sequence: reader.sequenceOf(slot),
  };
}
