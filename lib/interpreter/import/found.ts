import type { KubeObject } from '@/lib/kube/object';

/** A rule that an import has found, or something that it refuses. `name` may be empty. */
export type Found = { from: string; object: KubeObject } | Refusal;

export interface Refusal {
  from: string;
  name: string;
  reason: string;
}
