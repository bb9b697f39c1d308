import { setTimeout } from 'node:timers/promises';
import type { Permissions, Scope } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/fleet';
import type { Readable, ReadableRequest } from '@/lib/api/readable';
import type { LayoutRequest, Selection } from '@/lib/api/requests';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { holdsTemplates } from '@/lib/clusters/providers/karmada/hub-templates';

import { ownedFilters } from './owned';
import {
  clustersAskedAbout,
  compilePlan,
  namedClusters,
  namedNamespaces,
  type ClusterChoice,
  type Plan,
} from './plan';

/** A request bound to the fleet as it is now. */
export interface View {
  kind: CachedKind;
  clusters: string[];
  scope: Scope;
  plan: Plan;
  coverage: Coverage;
}

/** How long a name that is not known yet may wait for discovery or for a CRD's columns. */
const TIMEOUT_MS = 3000;
const POLL_MS = 25;

/** Mistyped kinds do not make every cluster repeat its discovery more often than this. */
const REDISCOVERY_GAP_MS = 5000;
const lastRediscovery = new WeakMap<Fleet, number>();

/** Waits while a condition holds, but no longer than given. */
export async function waitWhile(condition: () => boolean, milliseconds: number): Promise<void> {
  const deadline = Date.now() + milliseconds;
  while (condition() && Date.now() < deadline) await setTimeout(POLL_MS);
}

/** Runs `attempt`. If it fails while what it needs may be on its way, it is tried again. */
async function patiently<Result>(attempt: () => Result, isPending: () => boolean): Promise<Result> {
  const fails = (): boolean => {
    try {
      attempt();
      return false;
    } catch {
      return true;
    }
  };
  try {
    return attempt();
  } catch {
    await waitWhile(() => isPending() && fails(), TIMEOUT_MS);
    return attempt();
  }
}

/** A kind by any of its names. One that was installed a moment ago is found too. */
export function findKind(fleet: Fleet, name: string): Promise<KindInfo> {
  const isPending = (): boolean => {
    const members = fleet.clusters.all();
    if (Date.now() - (lastRediscovery.get(fleet) ?? 0) > REDISCOVERY_GAP_MS) {
      lastRediscovery.set(fleet, Date.now());
      for (const member of members) member.rediscover();
    }
    return members.some(({ isDiscovering }) => isDiscovering);
  };
  return patiently(() => fleet.directory.resolve(name), isPending);
}

/** The clusters that a request for this kind is about. A hub's templates count only by name. */
export function clustersInView(fleet: Fleet, kind: string, request: ClusterChoice): string[] {
  const configs = fleet.clusters.all().map(({ config }) => config);
  const isNamed = namedClusters(request);
  return clustersAskedAbout(request, configs).filter(
    (name) => !holdsTemplates(fleet, name, kind) || isNamed(name),
  );
}

export type Whereabouts = ClusterChoice & Pick<Selection, 'namespace'>;

export function scopeIn(
  permissions: Permissions,
  kind: string,
  clusters: string[],
  { namespace: namespaces, q }: Whereabouts,
): Scope {
  return permissions.of(kind, { clusters, namespaces, mentioned: namedNamespaces(q) });
}

/** Caches the kind from the clusters in view, but from none where the caller may read nothing. */
export function wantInView(
  fleet: Fleet,
  info: KindInfo,
  request: Whereabouts,
  permissions: Permissions,
): Pick<View, 'kind' | 'clusters' | 'scope'> {
  const clusters = clustersInView(fleet, info.id, request);
  const scope = scopeIn(permissions, info.id, clusters, request);
  const readable = clusters.filter((name) => scope.namespacesIn(name));
  return { kind: fleet.caches.want(info, readable), clusters, scope };
}

/** Also starts caching the kind from the clusters that the request is about. */
export function bindView(
  fleet: Fleet,
  info: KindInfo,
  request: LayoutRequest,
  permissions: Permissions,
): View {
  const { kind, clusters, scope } = wantInView(fleet, info, request, permissions);
  const context = { schema: kind.schema, clusters, scope, now: Date.now() };
  const plan = compilePlan(request, { ...context, owned: ownedFilters(kind) });
  const coverage = scope.qualify(kind.rowCoverage(clusters, request.namespace));
  return { kind, clusters, scope, plan, coverage };
}

/** Checks a request, and returns a function that binds it afresh at each call. */
export async function openView(
  fleet: Fleet,
  request: LayoutRequest,
  permissions: Permissions,
): Promise<() => View> {
  for (const name of request.cluster) fleet.clusters.get(name);
  const info = await findKind(fleet, request.kind);
  await permissions.whenDecided(() => wantInView(fleet, info, request, permissions));
  const bind = (): View => bindView(fleet, info, request, permissions);
  const lacksColumns = (): boolean => {
    const kind = fleet.caches.find(info.id);
    return kind !== undefined && !kind.isDefault && kind.isSchemaPending;
  };
  await patiently(bind, lacksColumns);
  return bind;
}

/** For a reader that holds on to rows, and must let go of those that it may no longer list. */
export async function readableIn(
  fleet: Fleet,
  request: ReadableRequest,
  permissions: Permissions,
): Promise<Readable> {
  const { id } = await findKind(fleet, request.kind);
  const clusters = clustersInView(fleet, id, request);
  const scope = scopeIn(permissions, id, clusters, request);
  return {
    clusters: clusters.flatMap((name) => {
      const granted = scope.namespacesIn(name);
      return granted
        ? [{ name, namespaces: granted === 'all' ? granted : [...granted].sort() }]
        : [];
    }),
  };
}
