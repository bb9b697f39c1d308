import { once } from '@/lib/actions/once';
import type { Remote } from '@/lib/actions/remote';
import { CRDS } from '@/lib/clusters/default-kinds';
import { listAt, textAt, valueAt } from '@/lib/kube/object';
import { isPathSegment, type ServedResource } from '@/lib/kube/reference';
import type { Item } from './manifest';

/** Each list is written before the next. Any other kind comes between the last two. */
const STAGES = [
  ['namespaces', CRDS],
  [
    'serviceaccounts',
    'configmaps',
    'secrets',
    'limitranges',
    'resourcequotas',
    'roles.rbac.authorization.k8s.io',
    'clusterroles.rbac.authorization.k8s.io',
    'priorityclasses.scheduling.k8s.io',
    'runtimeclasses.node.k8s.io',
    'storageclasses.storage.k8s.io',
  ],
  // These would send requests to servers that the same manifest has yet to start.
  [
    'mutatingwebhookconfigurations.admissionregistration.k8s.io',
    'validatingwebhookconfigurations.admissionregistration.k8s.io',
    'apiservices.apiregistration.k8s.io',
  ],
];

/** Objects in the order in which they can be applied, in stages whose members need not wait for each other. */
export function inStages<Target extends { kind: string }>(targets: Target[]): Target[][] {
  const [holders, referred, last] = STAGES.map((kinds) =>
    targets.filter(({ kind }) => kinds.includes(kind)),
  );
  const listed = STAGES.flat();
  const others = targets.filter(({ kind }) => !listed.includes(kind));
  return [holders!, referred!, others, last!].filter(({ length }) => length > 0);
}

/** The kind as a CRD among the items defines it, at the version of `item`. */
function definedIn(
  crds: Item[],
  { group, version, object: { kind } }: Item,
): ServedResource | undefined {
  const spec = crds
    .map(({ object }) => object.spec)
    .find((one) => textAt(one, 'group') === group && textAt(one, 'names', 'kind') === kind);
  const isServed = listAt(spec, 'versions').some(
    (one) => textAt(one, 'name') === version && valueAt(one, 'served') === true,
  );
  const resource = textAt(spec, 'names', 'plural');
  if (!isServed || !resource || !isPathSegment(resource)) return undefined;
  return { group, version, kind, resource, namespaced: textAt(spec, 'scope') !== 'Cluster' };
}

/** The kind as the cluster's discovery has it at this moment. */
export async function discover(
  remote: Remote,
  { group, version, object }: Item,
): Promise<ServedResource | undefined> {
  const list = await remote.document(`/${group ? 'apis' : 'api'}/${object.apiVersion}`);
  const found = listAt(list, 'resources').find(
    (one) => textAt(one, 'kind') === object.kind && !textAt(one, 'name').includes('/'),
  );
  if (!found) return undefined;
  const namespaced = valueAt(found, 'namespaced') === true;
  return { group, version, kind: object.kind, resource: textAt(found, 'name'), namespaced };
}

/**
 * Returns a function that finds where one cluster takes an item: by its catalog, by a CRD in the
 * manifest, or by asking, since the catalog has only the preferred versions and may be behind.
 */
export function kindFinder(
  remote: Remote,
  items: Item[],
): (item: Item) => Promise<ServedResource | undefined> {
  const crds = items.filter(
    ({ group, object }) =>
      group === 'apiextensions.k8s.io' && object.kind === 'CustomResourceDefinition',
  );
  const known = new Map<string, Promise<ServedResource | undefined>>();
  return (item) =>
    once(known, [item.object.apiVersion, item.object.kind], async () => {
      const listed = [...remote.resources().values()].find(
        ({ group, version, kind }) =>
          group === item.group && version === item.version && kind === item.object.kind,
      );
      return listed ?? definedIn(crds, item) ?? discover(remote, item);
    });
}
