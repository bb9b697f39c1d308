import { FROM_CLUSTER } from '@/e2e/support/product/gateway';
import type { EventTypeList } from '@/lib/api/features/event-types';
import type { RowWindow } from '@/lib/api/window';
import { digest } from '@/lib/demo/random';
import { parseVersion } from '@/lib/gateway/wire/resource-version';
import type { KubeObject } from '@/lib/kube/object';
import type { Informer } from '@/soak/clients/informer';
import type { SoakCluster } from '@/soak/clusters/cluster';
import { CUSTOM, KINDS, sizeOf, expectedHealth, type Kind } from '@/soak/kinds';
import { wholeOf, type Testbed } from '@/soak/testbed';
import { until, type Problem } from '@/soak/until';

/** One kind's objects in one cluster, as its API server lists them. */
interface Listed {
  cluster: string;
  kind: Kind;
  objects: KubeObject[];
}

export async function listFrom(cluster: SoakCluster, kind: Kind): Promise<Listed> {
  return { cluster: cluster.name, kind, objects: await cluster.list(kind) };
}

/** Compares two lists that have one line for each object. */
function difference(view: string, wanted: string[], found: string[]): Problem {
  const wantedSet = new Set(wanted);
  const foundSet = new Set(found);
  const lacking = wanted.find((line) => !foundSet.has(line));
  const extra = found.find((line) => !wantedSet.has(line));
  if (lacking) return `${view} lacks ${lacking}`;
  if (extra) return `${view} has ${extra}, which the member has not`;
  return found.length !== wanted.length && `${view} has an object twice`;
}

export function windowDiffers(
  view: string,
  window: RowWindow | undefined,
  listed: Listed,
): Problem {
  const { cluster, kind, objects } = listed;
  const name = `${view} of ${kind.id} in ${cluster}`;
  if (!window) return `${name} has no snapshot`;
  const hasRuleHealth = kind === CUSTOM;
  const wanted = objects.map((object) => {
    const { namespace, name, uid, resourceVersion } = object.metadata;
    return [
      namespace,
      name,
      uid,
      resourceVersion,
      hasRuleHealth ? expectedHealth(object) : '',
    ].join(' ');
  });
  const found = window.rows
    .filter((row) => row.cluster === cluster)
    .map(({ namespace, name, uid, resourceVersion, health }) =>
      [namespace, name, uid, resourceVersion, hasRuleHealth ? health?.status : ''].join(' '),
    );
  const counted = window.facets.cluster[cluster] ?? 0;
  return (
    difference(name, wanted, found) ||
    (counted !== objects.length && `${name} counts ${counted} of ${objects.length}`) ||
    (window.total !== window.rows.length && `${name} has the wrong total, ${window.total}`)
  );
}

export function informerDiffers(informer: Informer, { cluster, kind, objects }: Listed): Problem {
  const lineOf = ({ metadata, spec, status, data }: KubeObject, version = ''): string => {
    const content = digest(JSON.stringify([metadata.labels, spec, status, data])).slice(0, 12);
    return [metadata.namespace, metadata.name, metadata.uid, version, content].join(' ');
  };
  const wanted = objects.map((object) => lineOf(object, object.metadata.resourceVersion));
  const found = [...informer.objects.values()]
    .filter(({ metadata }) => metadata.annotations?.[FROM_CLUSTER] === cluster)
    .map((copy) => lineOf(copy, parseVersion(copy.metadata.resourceVersion ?? '')?.upstream));
  return difference(`the /k8s watch of ${kind.id} in ${cluster}`, wanted, found);
}

async function eventTypesDiffer({ fleetglass }: Testbed, listed: Listed): Promise<Problem> {
  const { cluster, objects } = listed;
  const { items } = await fleetglass.product.get<EventTypeList>('/api/event-types', { cluster });
  return difference(
    `the controller in ${cluster}`,
    objects.map((object) => `${object.metadata.name} size-${sizeOf(object)}`),
    items.map(({ emitter, type }) => `${emitter.name} ${type}`),
  );
}

export function readCache({ fleetglass }: Testbed, kind: Kind, limit?: number): Promise<RowWindow> {
  const whole = wholeOf(kind);
  return fleetglass.product.get('/api/rows', { kind: whole.kind, limit: limit ?? whole.limit! });
}

async function viewsDiffer(testbed: Testbed, listed: Listed): Promise<Problem> {
  const { kind } = listed;
  return (
    windowDiffers('the cache', await readCache(testbed, kind), listed) ||
    windowDiffers('the open window', testbed.tab.windows[KINDS.indexOf(kind)], listed) ||
    informerDiffers(testbed.informers.get(kind)!, listed) ||
    (kind === CUSTOM && (await eventTypesDiffer(testbed, listed)))
  );
}

/**
 * Pauses the cluster's writes, and waits until every view of it equals what its API server lists.
 */
export function expectEqual(testbed: Testbed, cluster: SoakCluster, kinds = KINDS): Promise<void> {
  return cluster.writer.holding(async () => {
    for (const kind of kinds) {
      const listed = await listFrom(cluster, kind);
      await until(() => viewsDiffer(testbed, listed));
    }
  });
}
