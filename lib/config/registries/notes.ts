import type { RegistrySpec, ResourceSelector } from '@/lib/api/features/registries';
import { didYouMean } from '@/lib/api/suggest';
import type { Fleet } from '@/lib/cache/fleet';
import { isTargeted } from '@/lib/cache/registries/affinity';
import { groupOf } from '@/lib/cache/registries/union';
import { listSome } from '@/lib/clusters/status';
import { apiVersionOf } from '@/lib/kube/reference';

export function clustersTargeted(fleet: Fleet, { targetCluster }: RegistrySpec): string[] {
  const configs = fleet.clusters.all().map(({ config }) => config);
  return configs.filter((config) => isTargeted(targetCluster, config)).map(({ name }) => name);
}

/** Sentences about the parts of a valid registry that have no effect. */
export function notesOn(fleet: Fleet, spec: RegistrySpec): string[] {
  const { clusterNames, exclude } = spec.targetCluster ?? {};
  const named = [...(clusterNames ?? []), ...(exclude ?? [])];
  const strangers = named.filter((name) => !fleet.clusters.has(name));
  const notes = [
    strangers.length > 0 ? `The fleet has no cluster ${listSome(strangers)}.` : '',
    clustersTargeted(fleet, spec).length === 0 ? 'It targets no cluster.' : '',
    spec.resourceSelectors.length === 0 ? 'It selects no kind.' : '',
    ...spec.resourceSelectors.map((selector) => noteOn(fleet, selector)),
    spec.backendStore ? 'spec.backendStore is ignored: objects are kept in memory only.' : '',
  ];
  return [...new Set(notes.filter(Boolean))];
}

function noteOn({ directory: { served } }: Fleet, selector: ResourceSelector): string {
  const { apiVersion, kind, namespace } = selector;
  const inGroup = served.filter(({ group }) => group === groupOf(selector));
  const info = inGroup.find((one) => one.kind === kind);
  if (!info) {
    const names = inGroup.map((one) => one.kind);
    const meant = [...inGroup, ...served].find((one) =>
      [one.kind.toLowerCase(), one.resource, ...one.shortNames].includes(kind.toLowerCase()),
    );
    const hint = meant
      ? ` Did you mean ${apiVersionOf({ group: meant.group, version: meant.versions[0]! })} ${meant.kind}?`
      : didYouMean(kind, names);
    return `No cluster that has answered serves ${apiVersion} ${kind}.${hint}`;
  }
  if (namespace && !info.namespaced) return `${kind} has no namespaces, so all are cached.`;
  return info.versions.includes(apiVersion.split('/').at(-1)!)
    ? ''
    : `${kind} is read at ${info.versions.join(' and ')}, as its clusters prefer.`;
}
