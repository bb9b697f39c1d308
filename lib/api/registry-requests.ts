import * as z from 'zod';
import { isRecord } from '@/lib/kube/object';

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
