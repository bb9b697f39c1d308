import { CUSTOM_KINDS, type CustomKind } from '@/lib/demo/catalogue/custom-kinds';
import { SOURCE_KINDS } from '@/lib/demo/catalogue/source-kinds';
import { buildCustomObject, buildDefinition, operatorOf } from '@/lib/demo/objects/custom';
import type { Identity } from '@/lib/demo/objects/metadata';
import { DAY, HOUR } from '@/lib/demo/time';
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
