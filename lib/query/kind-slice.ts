import { allows, type Permissions } from '@/lib/access/scope';
import type { ClusterCoverage, Coverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/fleet';
import { HEALTH_STATUSES, type Health, type HealthStatus } from '@/lib/api/window';
import type { Fleet } from '@/lib/cache/fleet';
import { parseLosslessJson } from '@/lib/kube/json';
import type { KubeObject } from '@/lib/kube/object';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { readBody, type Block, type Body } from '@/lib/storage/bodies/block';
import { NO_SLOT } from '@/lib/storage/slot-index';
import type { Table } from '@/lib/storage/table';
import type { Filter } from './filter';
import { matchingSlots } from './select/scan';
import { bindView, type View } from './view';

const UNFILTERED = { q: '', labelSelector: '', fieldSelector: '', sort: '', labelColumns: '' };

/** Exact names. None means all. */
export interface Whereabouts {
  cluster: string[];
  namespace: string[];
}

/**
 * What a caller may read of this replica's share of one kind in some clusters and namespaces, which
 * it starts caching. Its slots are good until the table next changes, so none may be kept across an `await`.
 */
export class KindSlice {
  readonly table: Table;
  readonly coverage: Coverage;
  private readonly view: View;

  constructor(
    fleet: Fleet,
    readonly info: KindInfo,
    { cluster, namespace: asked }: Whereabouts,
    permissions: Permissions,
  ) {
    const namespace = info.namespaced ? asked.filter(Boolean) : [];
    this.view = bindView(
      fleet,
      info,
      { ...UNFILTERED, kind: info.id, cluster, namespace },
      permissions,
    );
    this.table = this.view.kind.store.table;
    this.coverage = this.view.coverage;
  }

  find(identity: ObjectIdentity): number | undefined {
    if (!allows(this.view.scope, identity.cluster, identity.namespace)) return;
    const slot = this.table.find(identity);
    if (slot === NO_SLOT) return undefined;
    return this.view.kind.owns(identity.cluster, this.table.uid.read(slot)) ? slot : undefined;
  }

  /** The array may be shared: do not change it. */
  select(...filters: Filter[]): Uint32Array {
    return matchingSlots(this.table, { type: 'all', filters: [...filters, this.view.plan.filter] });
  }

  body(slot: number): Body {
    return this.view.kind.store.bodies.get(slot);
  }

  /** The table's field that holds a column's cells. */
  fieldOf(columnId: string): string {
    return this.view.kind.schema.columns.find(({ column }) => column.id === columnId)?.field ?? '';
  }

  health(slot: number): Health | null {
    const status = this.table.health.read(slot) as HealthStatus | null;
    const message = `${this.table.column('healthMessage')?.read(slot) ?? ''}`;
    return status && { status, message };
  }

  /** 0 is the worst. A row without a verdict ranks with the healthy. */
  healthRank(slot: number): number {
    return HEALTH_STATUSES.indexOf((this.table.health.read(slot) ?? 'Healthy') as HealthStatus);
  }
}

/** Whether an object that the cache lacks is known not to be in the cluster. */
export function provesAbsence({ state }: ClusterCoverage): boolean {
  return state === 'live' || state === 'absent';
}

export function parseBody(body: Body): KubeObject {
  return parseLosslessJson(readBody(body).toString()) as KubeObject;
}

/** Works something small out of each body once. It is forgotten with the body's block. */
export function perBody<Value>(read: (object: KubeObject) => Value): (body: Body) => Value {
  const known = new WeakMap<Block, Value[]>();
  return (body) => {
    const values = known.get(body.block) ?? [];
    known.set(body.block, values);
    return (values[body.place] ??= read(parseBody(body)));
  };
}
