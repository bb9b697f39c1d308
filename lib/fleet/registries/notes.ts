import type { RegistrySpec, ResourceSelector } from '@/lib/api/registries';
import { didYouMean } from '@/lib/api/suggest';
import type { Fleet } from '@/lib/fleet/fleet';
import { listSome } from '@/lib/fleet/status';
import { isTargeted } from './affinity';
import { groupOf } from './union';

export function clustersTargeted(fleet: Fleet, { targetCluster }: RegistrySpec): string[] {
  const configs = [...fleet.members.values()].map(({ config }) => config);
  return configs.filter((config) => isTargeted(targetCluster, config)).map(({ name }) => name);
}

/** What a valid registry asks for to no effect, in sentences. */
export function notesOn(fleet: Fleet, spec: RegistrySpec): string[] {
  const strangers = spec.targetCluster?.clusterNames?.filter((name) => !fleet.members.has(name));
  const notes = [
    strangers?.length ? `The fleet has no cluster ${listSome(strangers)}.` : '',
    clustersTargeted(fleet, spec).length === 0 ? 'It targets no cluster.' : '',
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
    return `No cluster that has answered serves ${apiVersion} ${kind}.${didYouMean(kind, names)}`;
  }
  if (namespace && !info.namespaced) return `${kind} has no namespaces, so all are cached.`;
  return info.versions.includes(apiVersion.split('/').at(-1)!)
    ? ''
    : `${kind} is read at ${info.versions.join(' and ')}, as its clusters prefer.`;
}
