import type { Locator, Page } from '@playwright/test';
import type { KubeObject } from '@/lib/kube/object';

export const BELLS = 'bellsources.town.example.com';
export const SOURCE_LABEL = 'duck.knative.dev/source';
export const TYPES_ANNOTATION = 'registry.knative.dev/eventTypes';

export const RUNG = {
  type: 'town.bell.rung',
  schema: 'https://town.example.com/rung.json',
  description: 'The <b>bell</b> rang',
};
export const CRACKED = { type: 'town.bell.cracked', schema: 'urn:town:cracked' };

/** It has no status subresource, so that an object is created with its status. */
function definition(group: string, kind: string, version: string, marks = {}): KubeObject {
  const singular = kind.toLowerCase();
  const plural = `${singular}s`;
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, ...marks },
    spec: {
      group,
      scope: 'Namespaced',
      names: { plural, singular, kind },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

export const BELL_DEFINITION = definition('town.example.com', 'BellSource', 'v1', {
  labels: { [SOURCE_LABEL]: 'true' },
  annotations: { [TYPES_ANNOTATION]: JSON.stringify([RUNG, CRACKED]) },
});

export const EVENT_TYPE_DEFINITION = definition('eventing.knative.dev', 'EventType', 'v1beta2');

/** Its sink is the service `listener`. */
export function bell(name: string, ...events: { type: string }[]): KubeObject {
  return {
    apiVersion: 'town.example.com/v1',
    kind: 'BellSource',
    metadata: { name, namespace: 'default' },
    spec: { sink: { ref: { apiVersion: 'v1', kind: 'Service', name: 'listener' } } },
    status: { ceAttributes: events.map(({ type }) => ({ type, source: `/towers/${name}` })) },
  };
}

/** The lines of one event type, or of one controller and CRD. */
export function lines(page: Page, name: string): Locator {
  return page.getByRole('rowgroup', { name, exact: true });
}

export function link(within: Page | Locator, name: string): Locator {
  return within.getByRole('link', { name, exact: true });
}
