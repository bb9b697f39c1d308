import type { Permissions } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { GraphGroup, GraphNode } from '@/lib/api/features/graph';
import { backendsOf, relationsOf, type Pointer } from '@/lib/kinds/relations';
import { isRecord, type KubeObject, type OwnerReference } from '@/lib/kube/object';
import { parseLabelSelector } from '@/lib/kube/selectors/label-selector';
import { compareText } from '@/lib/kube/text';
import { perBody } from '@/lib/query/bodies';
import { labelFilter } from '@/lib/query/compile/selectors';
import { oneOf } from '@/lib/query/filter';
import { type KindReader, healthRankAt, healthAt, fieldOf } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { portable, type Portable } from '@/lib/scatter/portable';
import type { Body } from '@/lib/storage/bodies/block';
import { selectorField } from '@/lib/storage/row';

/** One search for objects in a cluster. The namespace '' means all. */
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
  /** For a Service, what it sends traffic to. */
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

/**
 * A row names its owner by kind and name. Up to this many are also checked by uid, which needs the
 * body.
 */
const MOST_CHECKED = 100;

const backendsIn = perBody(backendsOf);
const derivers = new Map<string, (body: Body) => Read>();

function derivedFrom(kind: string): (body: Body) => Read {
  const { facts, targets } = relationsOf(kind);
  const read = (object: KubeObject): Read => ({
    facts: facts?.(object).flatMap((fact) => fact || []) ?? [],
    owners: [object.metadata.ownerReferences].flat().filter(isRecord) as OwnerReference[],
    targets: kind === 'services' ? targets!(object) : [],
  });
  if (!derivers.has(kind)) derivers.set(kind, perBody(read));
  return derivers.get(kind)!;
}

/** The least healthy first, and then the newest. */
export function compareFound(a: Pick<Found, 'rank' | 'created' | 'name'>, b: typeof a): number {
  return a.rank - b.rank || b.created - a.created || compareText(a.name, b.name);
}

/** Answers lookups from this replica's share of a cluster. The kinds start being cached there. */
export function lookUp(
  readers: Readers,
  { cluster, lookups }: { cluster: string; lookups: Lookup[] },
  permissions: Permissions,
): Selection[][] {
  const opened = new Map<string, KindReader>();
  function open(kind: string, namespace: string): KindReader {
    const key = `${kind} ${namespace}`;
    const where = { cluster: [cluster], namespace: [namespace] };
    if (!opened.has(key))
      opened.set(key, readers.startAndOpen(readers.directory.resolve(kind), where, permissions));
    return opened.get(key)!;
  }

  return lookups.map((lookup) => {
    if (lookup.by !== 'owner') {
      const reader = open(lookup.kind, lookup.namespace);
      return [selectionOf(reader, slotsOf(reader, cluster, lookup), 'withBody' in lookup)];
    }
    return readers.cachedKinds().flatMap((info) => {
      // Only the kinds that may have a child are opened, since each costs the user an access review.
      const ofOwner = [oneOf('owner', [lookup.owner]), oneOf('cluster', [cluster])];
      const mayHave = readers.openUnrestricted(info.id)!.select(...ofOwner).length > 0;
      if (!mayHave && info.id !== relationsOf(lookup.kind).makes) return [];
      const reader = open(info.id, lookup.namespace);
      return [selectionOf(reader, mayHave ? slotsOf(reader, cluster, lookup) : [], false)];
    });
  });
}

function slotsOf(reader: KindReader, cluster: string, lookup: Lookup): Iterable<number> {
  switch (lookup.by) {
    case 'name': {
      const namespace = reader.kind.namespaced ? lookup.namespace : '';
      return [reader.find({ cluster, namespace, name: lookup.name }) ?? []].flat();
    }
    case 'node':
      return reader.select(oneOf(selectorField('spec.nodeName').id, [lookup.nodeName]));
    case 'labels':
      return reader.select(...parseLabelSelector(lookup.selector).map(labelFilter));
    case 'selected': {
      const selectors = reader.column(fieldOf(reader, 'selector'));
      const isCarried = (label: string): boolean => lookup.labels.includes(label);
      return reader
        .select()
        .filter((slot) => `${selectors.read(slot)}`.split(',').every(isCarried));
    }
    case 'backend':
      return reader
        .select()
        .filter((slot) => backendsIn(reader.body(slot)).includes(lookup.service));
    case 'owner': {
      const named = reader.select(oneOf('owner', [lookup.owner]));
      const isOwned = (slot: number): boolean =>
        derivedFrom(reader.kind.id)(reader.body(slot)).owners.some(({ uid }) => uid === lookup.uid);
      return named.length > MOST_CHECKED ? named : named.filter(isOwned);
    }
  }
}

function selectionOf(reader: KindReader, slots: Iterable<number>, withBody: boolean): Selection {
  const info = reader.kind;
  const names = { kind: info.id, kindName: info.kind };
  const ranked = Array.from(slots, (slot) => ({
    slot,
    name: reader.column('name').read(slot),
    rank: healthRankAt(reader, slot),
    created: reader.column('created').read(slot) ?? 0,
  })).sort(compareFound);
  const first = ranked.slice(0, NODES_PER_GROUP).map(({ slot, ...place }): Found => ({
    ...names,
    ...place,
    ...derivedFrom(info.id)(reader.body(slot)),
    health: healthAt(reader, slot),
    namespace: reader.column('namespace').read(slot),
    uid: reader.column('uid').read(slot),
    json: withBody ? portable(reader.body(slot)) : undefined,
  }));
  const unhealthy = ranked.filter(({ slot }) =>
    TROUBLE.has(reader.column('health').read(slot)),
  ).length;
  return { ...names, total: ranked.length, unhealthy, first, coverage: reader.coverage() };
}
