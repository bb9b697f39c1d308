import * as z from 'zod';
import { LABEL_OPERATORS } from '@/lib/api/values/registries';
import { type KubeObject, isRecord } from '@/lib/kube/object';
import type { RuleHome } from './interpreters';

export interface Expression {
  key: string;
  operator: keyof typeof LABEL_OPERATORS;
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: Expression[];
}

/** All parts must hold, and one that is empty holds for every cluster. */
export interface ClusterAffinity {
  clusterNames?: string[];
  exclude?: string[];
  labelSelector?: LabelSelector;
  fieldSelector?: { matchExpressions?: Expression[] };
}

export interface ResourceSelector {
  apiVersion: string;
  kind: string;
  /** Without one, all of them. */
  namespace?: string;
}

export interface RegistrySpec {
  targetCluster?: ClusterAffinity;
  resourceSelectors: ResourceSelector[];
  backendStore?: unknown;
}

export interface RegistryInfo {
  name: string;
  resourceVersion: string;
  /** As its author wrote it. */
  object: KubeObject;
  /** Why it is not in force, or ''. */
  problem: string;
  /** The clusters that it targets now, and what it selects in them. Empty if it has a problem. */
  clusters: string[];
  selectors: ResourceSelector[];
  /** What it asks for to no effect. */
  notes: string[];
}

/** The answer of `/api/registries`, and the value of the `registries` topic. */
export interface RegistryList {
  home: RuleHome;
  /** What decides the caches. It is `pending` while the first list is awaited. */
  inForce: 'registries' | 'defaults' | 'pending';
  items: RegistryInfo[];
  /** What a registry must select to keep the default kinds cached. */
  defaults: ResourceSelector[];
}

/** One kind, in clusters where the same namespaces are concerned. */
export interface CacheChange {
  kind: string;
  clusters: string[];
  /** None means all, but for those in `except`. */
  namespaces: string[];
  except: string[];
  /** How many are cached there now. */
  objects: number;
}

/** The answer of `/api/cache/preview`. */
export interface CachePreview {
  defaults: 'end' | 'return' | 'unchanged';
  starts: CacheChange[];
  stops: CacheChange[];
  notes: string[];
}

export const registryRequest = z.object({
  name: z.string({ error: "is required: a registry's name" }),
});

export const saveRegistryRequest = registryRequest.extend({
  /** A registry that already has this name is a conflict. */
  create: z.stringbool({ error: 'must be true or false' }).default(false),
});

export const deleteRegistryRequest = registryRequest.extend({
  resourceVersion: z.string().optional(),
});

export const cachePreviewRequest = registryRequest.extend({
  /** What would be saved under the name. Null stands for its deletion. */
  registry: z.custom<Record<string, unknown> | null>(
    (value) => value === null || isRecord(value),
    'must be a ResourceRegistry, or null for a deletion',
  ),
});

export type CachePreviewRequest = z.output<typeof cachePreviewRequest>;
