import type { ClusterProfile } from '@/lib/demo/catalogue/clusters';
import {
  CUSTOM_KINDS,
  type CustomKind,
  type CustomInstance,
} from '@/lib/demo/catalogue/custom-kinds';
import { SOURCE_KINDS } from '@/lib/demo/catalogue/source-kinds';
import { type Identity, assemble, condition } from '@/lib/demo/objects/metadata';
import { DAY, HOUR } from '@/lib/demo/time';
import type { KubeObject } from '@/lib/kube/object';
import type { Site } from './site';

/**
 * Adds a definition and its objects, which are old unless `at` says when they came. Returns the
 * definition: removing that takes the objects with it.
 */
export function installKind(site: Site, custom: CustomKind, at?: number): Identity {
  const { kind, group, version, plural } = custom;
  const definition = site.identify('CustomResourceDefinition', '', `${plural}.${group}`, at);
  site.put(buildDefinition(definition, custom, site.profile));
  site.learnKind(kind, group, version, plural);
  for (const instance of custom.instances(site.profile, site.now())) {
    const { namespace, name, trouble } = instance;
    const identity = site.identify(kind, namespace, name, at ?? site.ago(30 * DAY, 180 * DAY));
    const since = at ?? (trouble ? site.ago(HOUR, 3 * HOUR) : identity.createdAt);
    site.put(buildCustomObject(identity, custom, instance, since));
    if (!trouble) continue;
    site.report(identity, { type: 'Warning', ...trouble, component: operatorOf(custom) }, since);
  }
  return definition;
}

export function addCustomKinds(site: Site): void {
  for (const custom of [...CUSTOM_KINDS, ...SOURCE_KINDS]) {
    if (custom.servedIn(site.profile)) installKind(site, custom);
  }
}

function operatorOf({ kind }: CustomKind): string {
  return `${kind.toLowerCase()}-operator`;
}

function buildDefinition(
  identity: Identity,
  custom: CustomKind,
  profile: ClusterProfile,
): KubeObject {
  const { group, kind, plural, shortName } = custom;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const version = {
    name: custom.version,
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: 'object', properties: { spec: open, status: open } } },
    subresources: { status: {} },
    additionalPrinterColumns: [
      { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
      ...custom.columns,
      { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    ],
  };
  const { retired } = custom;
  const older = retired && profile.neglected ? [{ ...version, name: retired, storage: false }] : [];
  const singular = kind.toLowerCase();
  const names = { plural, singular, shortNames: [shortName], kind, listKind: `${kind}List` };
  return assemble(identity, {
    metadata: { generation: 1, ...custom.marks?.(profile) },
    spec: { group, names, scope: 'Namespaced', versions: [...older, version] },
  });
}

function buildCustomObject(
  identity: Identity,
  custom: CustomKind,
  { spec, status, trouble }: CustomInstance,
  since: number,
): KubeObject {
  const ready = condition('Ready', !trouble, since, {
    observedGeneration: 1,
    ...(trouble ?? { reason: 'Reconciled', message: `The ${custom.kind.toLowerCase()} is ready` }),
  });
  const content = {
    metadata: { generation: 1 },
    spec,
    status: { ...status, observedGeneration: 1, conditions: [ready] },
  };
  return assemble(identity, content, { statusManager: operatorOf(custom), at: since });
}
