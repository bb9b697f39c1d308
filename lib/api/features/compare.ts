import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { kind, list, required, segment, wait } from '@/lib/api/parameters';

const path = z.string().max(512, 'is over the limit of 512 characters');

export const compareRequest = z.object({
  kind,
  namespace: segment(z.string()).default(''),
  name: segment(required("the object's name")),
  cluster: list,
  /** Paths that are no drift, beside the generated ones. */
  ignore: list.pipe(z.array(path).max(64, 'is over the limit of 64 paths')),
  /**
   * The clusters whose variants to show side by side. By default, those of the largest and the most
   * different variant.
   */
  left: z.string().default(''),
  right: z.string().default(''),
  /** Seconds to wait for clusters that are still syncing. */
  wait: wait.default(0),
});

/** A one-time request waits by default, since its kind is often not cached yet. */
export const compareOnceRequest = compareRequest.extend({ wait: wait.default(3) });

export type CompareRequest = z.output<typeof compareRequest>;

/** The values are JSON text, so that a 64-bit integer keeps its digits; null where there is none. */
export interface Difference {
  path: string;
  before: string | null;
  after: string | null;
}

export interface Variant {
  clusters: string[];
  /** How many leaves differ from the largest variant. Null for a variant that was not worked out. */
  differing: number | null;
  /** The first of them. */
  differences: Difference[];
}

export interface ComparedSide {
  /** An index into `variants`. */
  variant: number;
  /** Without the generated and the ignored fields. */
  yaml: string;
  isCut: boolean;
}

export interface ComparedPair {
  left: ComparedSide;
  right: ComparedSide;
  /** How many leaves differ, and the first of them. */
  differing: number;
  differences: Difference[];
}

/** The answer of `/api/compare`. */
export interface Comparison {
  kind: string;
  /** The largest first. */
  variants: Variant[];
  /** The clusters that are known not to have it. */
  absent: string[];
  /** The clusters for which it is unknown. Their coverage has the cause. */
  unread: string[];
  /** Null if no cluster has it. Both sides are the same where there is one variant. */
  pair: ComparedPair | null;
  /** The paths that are left out for this kind, whatever is asked. */
  generated: string[];
  /** It is a Secret: metadata, type and the number of keys are all that is compared. */
  valuesHidden: boolean;
  coverage: Coverage;
}
