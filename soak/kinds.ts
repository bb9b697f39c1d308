import { crd, pod } from '@/e2e/support/objects';
import { healthRule, widget, WIDGETS } from '@/e2e/support/product/rules';
import { digest } from '@/lib/demo/random';
import { valueAt, type KubeObject } from '@/lib/kube/object';

/** A kind that is written to and compared. */
export interface Kind {
  id: string;
  /** The path of its group and version. */
  api: string;
  resource: string;
  /** The kind's key prefix in etcd. */
  stored: string;
  /** Builds an object whose content differs for each serial number. */
  make(name: string, serial: number): KubeObject;
}

/** Cached from the start. */
export const PODS: Kind = {
  id: 'pods',
  api: '/api/v1',
  resource: 'pods',
  stored: 'pods',
  make: (name, serial) => pod(name, { labels: { serial: `${serial}` } }),
};

/** Cached on request. Its data does not compress, so a long list of it is slow on a slow link. */
export const CONFIG_MAPS: Kind = {
  id: 'configmaps',
  api: '/api/v1',
  resource: 'configmaps',
  stored: 'configmaps',
  make: (name, serial) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace: 'default' },
    data: Object.fromEntries(['a', 'b', 'c', 'd'].map((key) => [key, digest(key, serial)])),
  }),
};

/** A Lua rule evaluates this kind and a controller reads it, so it passes through every thread. */
export const CUSTOM: Kind = {
  id: 'widgets.example.com',
  api: '/apis/example.com/v1',
  resource: 'widgets',
  stored: 'example.com/widgets',
  make: (name, serial) => ({
    ...widget(name, serial),
    spec: { size: serial, sink: { ref: { apiVersion: 'v1', kind: 'Service', name: 'sink' } } },
    status: { ceAttributes: [{ type: `size-${serial}` }] },
  }),
};

export const KINDS = [PODS, CONFIG_MAPS, CUSTOM];

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export const DEFINITION: KubeObject = {
  ...crd(WIDGETS),
  metadata: { name: CUSTOM.id, labels: { 'duck.knative.dev/source': 'true' } },
};

export const RULE = healthRule('even', 'return obj.spec.size % 2 == 0');

export function sizeOf(object: KubeObject): number {
  return Number(valueAt(object, 'spec', 'size'));
}

/** The health that `RULE` gives a widget. */
export function expectedHealth(object: KubeObject): string {
  return sizeOf(object) % 2 === 0 ? 'Healthy' : 'Degraded';
}

export function pathOf({ api, resource }: Kind, name = ''): string {
  return `${api}/namespaces/default/${resource}${name && `/${name}`}`;
}
