import { isDeepStrictEqual } from 'node:util';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { NOT_SERVED } from '@/lib/clusters/status';
import type { ObjectKey } from '@/lib/controllers/definition';
import { keyId, type PinSpec, type PinStatus, type PinUpdate } from '@/lib/controllers/protocol';
import { groupByKey } from '@/lib/kube/group-by';
import { type Share, holdsObject } from '@/lib/kube/share';
import { oneOf } from '@/lib/query/filter';
import type { Rows } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { readBody } from '@/lib/storage/bodies/block';
import { labelValueOf, type StoredRow } from '@/lib/storage/row';

interface OpenPin extends PinSpec {
  id: number;
  release(): void;
  /** The status that the worker was last sent. */
  sent?: Pick<PinStatus, 'state' | 'message'>;
  /** The cache whose keys, and all later changes, the worker has been sent. */
  follows?: { kind: CachedKind; share: Share };
}

const ABSENT: PinStatus = { ...NOT_SERVED, since: '' };
const SWITCHING: PinStatus = {
  state: 'syncing',
  reason: 'Listing',
  message: 'changing its version',
  since: '',
};

/** One worker's pins on the cache, and what it has been sent about each. */
export class ControllerPins {
  private readonly byId = new Map<number, OpenPin>();
  /** How far each kind's log has been read. */
  private readonly sequences = new WeakMap<CachedKind, number>();

  constructor(
    private readonly fleet: Fleet,
    private readonly readers: Readers,
  ) {}

  open(id: number, spec: PinSpec): void {
    this.byId.set(id, { ...spec, id, release: this.fleet.caches.pin(spec) });
  }

  close(id: number): void {
    this.byId.get(id)?.release();
    this.byId.delete(id);
  }

  closeAll(): void {
    for (const id of this.byId.keys()) this.close(id);
  }

  specOf(id: number): PinSpec | undefined {
    return this.byId.get(id);
  }

  retry(id: number): void {
    const pin = this.byId.get(id);
    const informerSet = pin && this.fleet.caches.find(pin.kind)?.informerSets.get(pin.cluster);
    if (informerSet && !informerSet.isEvicted) informerSet.reset();
  }

  get(id: number, key: ObjectKey): string | undefined {
    const pin = this.byId.get(id);
    const rows = pin && this.readers.openUnrestricted(pin.kind);
    const slot = rows?.find({ ...key, cluster: pin!.cluster });
    if (!rows || slot === undefined) return undefined;
    // This replica's controllers must not see another shard's objects.
    const isOwn = holdsObject(this.readers.share, pin.cluster, rows.column('uid').read(slot));
    return isOwn ? readBody(rows.body(slot)) : undefined;
  }

  listOwned(id: number, { namespace, name }: ObjectKey): string[] | undefined {
    const pin = this.byId.get(id);
    const kind = pin && this.fleet.caches.find(pin.kind);
    if (!kind || kind.coverage([pin.cluster], [namespace]).clusters[0]?.state === 'partial')
      return undefined;
    const filters = [
      oneOf('cluster', [pin.cluster]),
      oneOf('namespace', [namespace]),
      oneOf('labels', [`${pin.ownerLabel}=${name}`]),
    ];
    const rows = this.readers.openUnrestricted(pin.kind)!;
    return Array.from(rows.select(...filters), (slot) => readBody(rows.body(slot)));
  }

  /** What has changed since the last call. A pin that has missed some of the log gets a snapshot. */
  take(): PinUpdate[] {
    const byKind = groupByKey(this.byId.values(), ({ kind }) => kind);
    return [...byKind].flatMap(([id, pins]) => this.takeOfKind(this.fleet.caches.find(id), pins));
  }

  private takeOfKind(kind: CachedKind | undefined, pins: OpenPin[]): PinUpdate[] {
    const changed =
      kind && pins.some(({ version }) => version) ? this.changedRows(kind) : undefined;
    return pins.flatMap((pin) => {
      const status = statusOf(kind, pin);
      const said = { state: status.state, message: status.message };
      const isNews = !isDeepStrictEqual(said, pin.sent);
      pin.sent = said;

      // Keys wait until a list at the pin's version has completed, so that no reconcile sees half of it.
      const isFollowing =
        kind !== undefined && pin.follows?.kind === kind && pin.follows.share === kind.share;
      const isSnapshot =
        kind !== undefined &&
        pin.version !== undefined &&
        (isFollowing ? !changed : ['live', 'partial', 'stale'].includes(status.state));
      if (isSnapshot) pin.follows = { kind, share: kind.share };
      const rows = isFollowing ? changed?.get(pin.cluster) : undefined;
      const keys = isSnapshot
        ? allKeysOf(this.readers.openUnrestricted(pin.kind)!, pin)
        : keysOf(rows ?? [], pin);
      if (!isNews && !isSnapshot && keys.length === 0) return [];
      return [{ pin: pin.id, status: isNews ? status : undefined, keys, isSnapshot }];
    });
  }

  /** By cluster, each changed row as it was and as it is. Undefined if the log has moved on. */
  private changedRows(kind: CachedKind): Map<string, StoredRow[]> | undefined {
    const { log } = kind.store;
    const entries = log.since(this.sequences.get(kind) ?? log.latest);
    this.sequences.set(kind, log.latest);
    const rows = new Map<string, StoredRow[]>();
    for (const { before, after } of entries ?? []) {
      for (const state of [before, after]) {
        if (state && !rows.get(state.row.cluster)?.push(state.row))
          rows.set(state.row.cluster, [state.row]);
      }
    }
    return entries && rows;
  }
}

function statusOf(kind: CachedKind | undefined, { cluster, version }: PinSpec): PinStatus {
  const informerSet = kind?.informerSets.get(cluster);
  if (!informerSet) return ABSENT;
  const readAt = informerSet.plan?.projection.served.version;
  return version && readAt && readAt !== version && informerSet.status.state === 'live'
    ? SWITCHING
    : informerSet.status;
}

function keysOf(rows: StoredRow[], { ownerLabel }: PinSpec): ObjectKey[] {
  const keys = rows.flatMap((row) => {
    const name = ownerLabel ? labelValueOf(row, ownerLabel) : row.name;
    return name ? [{ namespace: row.namespace, name }] : [];
  });
  return [...new Map(keys.map((key) => [keyId(key), key])).values()];
}

/** A pin on owned objects needs no keys, since its instance knows all the owners. */
function allKeysOf(rows: Rows, pin: PinSpec): ObjectKey[] {
  if (pin.ownerLabel) return [];
  const namespaces = rows.column('namespace');
  const names = rows.column('name');
  return Array.from(rows.select(oneOf('cluster', [pin.cluster])), (slot) => ({
    namespace: namespaces.read(slot) ?? '',
    name: names.read(slot),
  }));
}
