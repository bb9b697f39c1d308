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

/** It has no status subresource, so that a source is created with its status. */
export const BELL_DEFINITION: KubeObject = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: {
    name: BELLS,
    labels: { [SOURCE_LABEL]: 'true' },
    annotations: { [TYPES_ANNOTATION]: JSON.stringify([RUNG, CRACKED]) },
  },
  spec: {
    group: 'town.example.com',
    scope: 'Namespaced',
    names: { plural: 'bellsources', singular: 'bellsource', kind: 'BellSource' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
        },
      },
    ],
  },
};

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
