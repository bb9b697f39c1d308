import { allows } from '@/lib/access/scope';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { expired, type Position } from '@/lib/gateway/wire/resource-version';
import { StatusError } from '@/lib/gateway/wire/status';
import { holdsObject } from '@/lib/kube/share';
import { isOlderVersion } from '@/lib/kube/versions';
import { waitWhile } from '@/lib/query/view';
import { NO_SLOT } from '@/lib/storage/slot-index';
import type { Cache, Echo, Page, PageOptions, Selectors } from './cache';
import { Completeness } from './completeness';
import { Continuations, type OpenList } from './continuations';
import { transitionOf } from './events';
import { followLog } from './follow';
import type { Reading } from './reading';
import { awaitVersion, filterOf } from './selection';
import { Snapshot, type Held } from './snapshot';

const ECHO_TIMEOUT_MS = 2000;

/** This replica's share of the cache, which is all of it unless there are shards. */
export class OwnCache implements Cache {
  readonly continuations: Continuations;
  readonly watch = followLog;

  constructor(
    private readonly fleet: Fleet,
    signal: AbortSignal,
  ) {
    this.continuations = new Continuations(signal);
  }

  async hasAllShards(): Promise<boolean> {
    return true;
  }

  async find(reading: Reading, version: string): ReturnType<Cache['find']> {
    await awaitVersion(version, reading.kind.store.log);
    const { namespace, name } = reading.route;
    const { kind } = reading;
    const found = reading
      .clusters()
      .filter((cluster) => allows(reading.scope, cluster, namespace))
      .flatMap((cluster) => heldAt(kind, cluster, `${namespace}/${name}`)?.held ?? []);
    return { found, completeness: new Completeness(reading) };
  }

  async page(reading: Reading, options: PageOptions): Promise<Page> {
    const [open, from] = await this.open(reading, options);
    const { snapshot, standing } = open;
    const { epoch, sequence, size } = snapshot;
    const to = options.limit > 0 ? Math.min(from + options.limit, size) : size;
    if (to === size) this.continuations.finish(open);
    return {
      position: { epoch, sequence },
      size,
      completeness: new Completeness(reading, standing),
      rest: to < size ? { token: this.continuations.keep(open, to), size: size - to } : undefined,
      batches: snapshot.batches(from, to),
    };
  }

  /** A new list, or the one of a continue token, and where its next page begins. */
  async open(
    reading: Reading,
    options: Selectors & Partial<PageOptions>,
  ): Promise<[list: OpenList, position: number]> {
    const { labelSelector, fieldSelector, continueToken, resourceVersion = '' } = options;
    const { caller, subject, scope } = reading;
    const question = JSON.stringify([
      caller.permissions.key,
      subject,
      labelSelector,
      fieldSelector,
    ]);
    if (continueToken) {
      const resumed = this.continuations.resume(continueToken, question);
      if (resumed[0].scope === scope.key) return resumed;
      throw new StatusError(410, 'your permissions have changed; list again');
    }
    const { store } = reading.kind;
    const filter = filterOf(reading, options);
    const sequence = await awaitVersion(resourceVersion, store.log);
    if (sequence !== undefined && options.isExact) {
      // The cache has only the present, which will do if nothing in the answer has changed since.
      const since = store.log.since(sequence);
      if (!since || since.some((entry) => transitionOf(entry, filter, store.log.epoch)))
        throw expired(resourceVersion);
    }
    const snapshot = new Snapshot(store, filter);
    return [{ question, snapshot, scope: scope.key, standing: reading.standing }, 0];
  }

  async position(reading: Reading, version: string): ReturnType<Cache['position']> {
    const { log } = reading.kind.store;
    const sequence = (await awaitVersion(version, log)) ?? log.latest;
    return { position: { epoch: log.epoch, sequence }, completeness: new Completeness(reading) };
  }

  async echo(echo: Echo): Promise<Position | undefined> {
    const { cluster, namespace, uid, resourceVersion, awaited } = echo;
    const kind = this.fleet.caches.find(echo.kind);
    if (!kind || !holdsObject(kind.share, cluster, uid)) return undefined;
    const { table, log } = kind.store;
    const isFollowed = (): boolean =>
      kind.coverage([cluster], namespace ? [namespace] : []).clusters[0]?.state === 'live';
    const isBehind = (): boolean => {
      const slot = table.find(echo);
      if (slot === NO_SLOT) return awaited === 'version';
      if (awaited === 'absence') return table.uid.read(slot) === uid;
      return isOlderVersion(table.resourceVersion.read(slot), resourceVersion);
    };
    if (awaited) await waitWhile(() => isFollowed() && isBehind(), ECHO_TIMEOUT_MS);
    const slot = table.find(echo);
    if (slot === NO_SLOT || table.resourceVersion.read(slot) !== resourceVersion) return undefined;
    return { epoch: log.epoch, sequence: table.sequences[slot]! };
  }
}

/** The object with this key, if it is in this replica's share. */
export function heldAt(
  kind: CachedKind,
  cluster: string,
  key: string,
): { held: Held; slot: number } | undefined {
  const { table, bodies, log } = kind.store;
  const slash = key.indexOf('/');
  const slot = table.find({ cluster, namespace: key.slice(0, slash), name: key.slice(slash + 1) });
  if (slot === NO_SLOT || !kind.owns(cluster, table.uid.read(slot))) return undefined;
  const position = { epoch: log.epoch, sequence: table.sequences[slot]! };
  return { slot, held: { cluster, key, body: bodies.get(slot), ...position } };
}
