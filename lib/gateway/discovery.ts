import { apiVersionOf } from '@/lib/kube/reference';
import { compareApiVersions } from '@/lib/kube/versions';
import type { Readers } from '@/lib/query/readers';
import type { DiscoveredResource } from '@/lib/sources/catalog';

/** By group and then by version, the best first. */
type Groups = Map<string, Map<string, DiscoveredResource[]>>;

const AGGREGATED = /g=apidiscovery\.k8s\.io;\s*v=(v2(?:beta1)?);\s*as=APIGroupDiscoveryList/;

/** These two verbs need a cluster, so `/k8s` for the whole fleet refuses them. */
const REFUSED_VERBS = ['create', 'deletecollection'];

export interface Document {
  type: string;
  value: object;
}

/**
 * The union of what the clusters serve, at the versions that are read. Undefined if the path is not
 * one of discovery.
 */
export function discoveryDocument(
  readers: Readers,
  clusters: string[],
  [root, ...path]: string[],
  accept: string,
): Document | undefined {
  if (root !== 'api' && root !== 'apis') return undefined;
  const groups = groupsOf(readers, clusters);
  const own = [...groups].filter(([name]) => (name === '') === (root === 'api'));
  const [clause, version] = AGGREGATED.exec(accept) ?? [];
  if (path.length === 0 && clause) {
    const items = own.map(([name, versions]) => aggregatedGroup(name, versions));
    const apiVersion = `apidiscovery.k8s.io/${version}`;
    const value = { kind: 'APIGroupDiscoveryList', apiVersion, metadata: {}, items };
    return { type: `application/json;${clause}`, value };
  }
  const value = legacyDocument(groups, root === 'api' ? ['', ...path] : path);
  return value && { type: 'application/json', value };
}

function groupsOf({ directory, clusters: known }: Readers, clusters: string[]): Groups {
  const groups: Groups = new Map([['', new Map([['v1', []]])]]);
  const catalogs = clusters.flatMap((name) => known.find(name)?.catalog ?? []);
  for (const { id, group, versions } of directory.served) {
    for (const version of versions) {
      const isAtVersion = ({ resources }: (typeof catalogs)[number]): boolean =>
        resources.get(id)?.version === version;
      const resource = catalogs.find(isAtVersion)?.resources.get(id);
      if (!resource) continue;
      const known = [...(groups.get(group) ?? [])];
      if (!known.find(([name]) => name === version)?.[1].push(resource))
        known.push([version, [resource]]);
      groups.set(group, new Map(known.sort(([left], [right]) => compareApiVersions(left, right))));
    }
  }
  return groups;
}

function verbsOf({ details }: DiscoveredResource): string[] {
  // A kind that its cluster cannot watch can still be watched here, since the cache polls it.
  return [...new Set([...(details?.verbs ?? ['get', 'list']), 'watch'])].filter(
    (verb) => !REFUSED_VERBS.includes(verb),
  );
}

function aggregatedGroup(name: string, versions: Map<string, DiscoveredResource[]>): object {
  const describe = (one: DiscoveredResource): object => ({
    resource: one.resource,
    responseKind: { group: one.group, version: one.version, kind: one.kind },
    scope: one.namespaced ? 'Namespaced' : 'Cluster',
    singularResource: one.singular,
    verbs: verbsOf(one),
    shortNames: one.shortNames,
    categories: one.details?.categories,
    subresources: one.details?.subresources.map(({ name: subresource, verbs, ...responseKind }) => {
      return { subresource, responseKind, verbs };
    }),
  });
  return {
    metadata: { name },
    versions: [...versions].map(([version, resources]) => {
      return { version, freshness: 'Current', resources: resources.map(describe) };
    }),
  };
}

function legacyDocument(
  groups: Groups,
  [group, version]: (string | undefined)[],
): object | undefined {
  const describeGroup = (name: string): object => {
    const versions = [...groups.get(name)!.keys()].map((one) => {
      return { groupVersion: apiVersionOf({ group: name, version: one }), version: one };
    });
    return { name, versions, preferredVersion: versions[0] };
  };
  const typed = (kind: string, rest: object): object => ({ kind, apiVersion: 'v1', ...rest });
  if (group === undefined) {
    return typed('APIGroupList', { groups: [...groups.keys()].filter(Boolean).map(describeGroup) });
  }
  if (version === undefined) {
    if (group === '')
      return { kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] };
    return groups.has(group) ? typed('APIGroup', describeGroup(group)) : undefined;
  }
  const resources = groups
    .get(group)
    ?.get(version)
    ?.flatMap((one) => {
      const { resource, singular, namespaced, kind, shortNames, details } = one;
      const subresources = (details?.subresources ?? []).map(({ name, ...rest }) => {
        return { ...rest, name: `${resource}/${name}`, singularName: '', namespaced };
      });
      const names = { name: resource, singularName: singular, kind, shortNames };
      return [
        { ...names, namespaced, verbs: verbsOf(one), categories: details?.categories },
        ...subresources,
      ];
    });
  return (
    resources &&
    typed('APIResourceList', { groupVersion: apiVersionOf({ group, version }), resources })
  );
}

/** The version of the oldest cluster, since all clusters have its features. */
export function versionDocument(readers: Readers, clusters: string[]): object | undefined {
  const known = clusters.flatMap((name) => {
    const gitVersion = readers.clusters.find(name)?.version ?? '';
    const [, major, minor] = /^v(\d+)\.(\d+)/.exec(gitVersion) ?? [];
    return major && minor ? [{ major, minor, gitVersion }] : [];
  });
  return known.sort((left, right) =>
    left.gitVersion.localeCompare(right.gitVersion, 'en', { numeric: true }),
  )[0];
}
