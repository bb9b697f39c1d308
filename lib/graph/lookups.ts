import type { Permissions } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { GraphGroup, GraphNode } from '@/lib/api/graph';
import type { Fleet } from '@/lib/cache/fleet';
import { backendsOf, relationsOf, type Pointer } from '@/lib/kinds/relations';
import { parseLabelSelector } from '@/lib/kube/label-selector';
import { isRecord, type KubeObject, type OwnerReference } from '@/lib/kube/object';
import { compareText } from '@/lib/kube/text';
import { labelFilter } from '@/lib/query/compile-selectors';
import { oneOf } from '@/lib/query/filter';
import { KindSlice, perBody } from '@/lib/query/kind-slice';
import { portable, type Portable } from '@/lib/scatter/portable';
import type { Body } from '@/lib/storage/bodies/block';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import { selectorField } from '@/lib/storage/row';

/** One question about a cluster. The namespace '' means all. */
export type Lookup = { kind: string; namespace: string } & (
  | { by: 'name'; name: string; withBody?: true }
  | { by: 'node'; nodeName: string }
  | { by: 'labels'; selector: string }
  /** The Services that select a pod with these labels, and the Ingresses that lead to a Service. */
  | { by: 'selected'; labels: string[] }
  | { by: 'backend'; service: string }
  /** What an object of the kind controls, among all kinds that are cached. */
  | { by: 'owner'; owner: string; uid: string }
);

interface Read {
  facts: string[];
  owners: OwnerReference[];
  /** Of a Service. */
  targets: Pointer[];
}

/** A cached object. */
export interface Found
  extends Read, Pick<GraphNode, 'kind' | 'kindName' | 'namespace' | 'name' | 'health'> {
  uid: string;
  rank: number;
  created: number;
  json?: Portable;
}

/** What a lookup found of one kind. */
export interface Selection extends Omit<GraphGroup, 'nodes' | 'rows'> {
  first: Found[];
  coverage: Coverage;
}

export const NODES_PER_GROUP = 25;
export const TROUBLE = new Set<string | null>(['Degraded', 'Missing', 'Unknown', 'Progressing']);

/** A row names its owner by kind and name. Up to so many are checked by uid, which takes the body. */
const MOST_CHECKED = 100;

const backendsIn = perBody(backendsOf);
const readers = new Map<string, (body: Body) => Read>();

function readerOf(kind: string): (body: Body) => Read {
  const { facts, targets } = relationsOf(kind);
  const read = (object: KubeObject): Read => ({
    facts: facts?.(object).flatMap((fact) => fact || []) ?? [],
    owners: [object.metadata.ownerReferences].flat().filter(isRecord) as OwnerReference[],
    targets: kind === 'services' ? targets!(object) : [],
  });
  if (!readers.has(kind)) readers.set(kind, perBody(read));
  return readers.get(kind)!;
}

/** The least healthy first, and then the newest. */
export function compareFound(a: Pick<Found, 'rank' | 'created' | 'name'>, b: typeof a): number {
  return a.rank - b.rank || b.created - a.created || compareText(a.name, b.name);
}

/** Answers lookups from this replica's share of a cluster. The kinds start being cached there. */
export function lookUp(
  fleet: Fleet,
  { cluster, lookups }: { cluster: string; lookups: Lookup[] },
  permissions: Permissions,
): Selection[][] {
  const slices = new Map<string, KindSlice>();
  function sliceOf(kind: string, namespace: string): KindSlice {
    const key = `${kind} ${namespace}`;
    const where = { cluster: [cluster], namespace: [namespace] };
    if (!slices.has(key))
      slices.set(key, new KindSlice(fleet, fleet.directory.resolve(kind), where, permissions));
    return slices.get(key)!;
  }

  return lookups.map((lookup) => {
    if (lookup.by !== 'owner') {
      const slice = sliceOf(lookup.kind, lookup.namespace);
      return [selectionOf(slice, slotsOf(slice, cluster, lookup), 'withBody' in lookup)];
    }
    return fleet.caches.all().flatMap(({ info, store, informerSets }) => {
      const owners = store.table.column('owner') as SharedColumn | undefined;
      const mayHave =
        informerSets.has(cluster) && owners?.dictionary.codeOf(lookup.owner) !== undefined;
      if (!mayHave && info.id !== relationsOf(lookup.kind).makes) return [];
      const slice = sliceOf(info.id, lookup.namespace);
      return [selectionOf(slice, mayHave ? slotsOf(slice, cluster, lookup) : [], false)];
    });
  });
}

function slotsOf(slice: KindSlice, cluster: string, lookup: Lookup): Iterable<number> {
  switch (lookup.by) {
    case 'name': {
      const namespace = slice.info.namespaced ? lookup.namespace : '';
      return [slice.find({ cluster, namespace, name: lookup.name }) ?? []].flat();
    }
    case 'node':
      return slice.select(oneOf(selectorField('spec.nodeName').id, [lookup.nodeName]));
    case 'labels':
      return slice.select(...parseLabelSelector(lookup.selector).map(labelFilter));
    case 'selected': {
      const selectors = slice.table.column(slice.fieldOf('selector'));
      const isCarried = (label: string): boolean => lookup.labels.includes(label);
      return slice
        .select()
        .filter((slot) => `${selectors?.read(slot)}`.split(',').every(isCarried));
    }
    case 'backend':
      return slice.select().filter((slot) => backendsIn(slice.body(slot)).includes(lookup.service));
    case 'owner': {
      const named = slice.select(oneOf('owner', [lookup.owner]));
      const isOwned = (slot: number): boolean =>
        readerOf(slice.info.id)(slice.body(slot)).owners.some(({ uid }) => uid === lookup.uid);
      return named.length > MOST_CHECKED ? named : named.filter(isOwned);
    }
  }
}

function selectionOf(slice: KindSlice, slots: Iterable<number>, withBody: boolean): Selection {
  const { table, info, coverage } = slice;
  const names = { kind: info.id, kindName: info.kind };
  const ranked = Array.from(slots, (slot) => ({
    slot,
    name: table.name.read(slot),
    rank: slice.healthRank(slot),
    created: Number(table.column('created')?.read(slot)) || 0,
  })).sort(compareFound);
  const first = ranked.slice(0, NODES_PER_GROUP).map(({ slot, ...place }): Found => ({
    ...names,
    ...place,
    ...readerOf(info.id)(slice.body(slot)),
    health: slice.health(slot),
    namespace: table.namespace.read(slot) ?? '',
    uid: table.uid.read(slot),
    json: withBody ? portable(slice.body(slot)) : undefined,
  }));
  const unhealthy = ranked.filter(({ slot }) => TROUBLE.has(table.health.read(slot))).length;
  return { ...names, total: ranked.length, unhealthy, first, coverage };
}
