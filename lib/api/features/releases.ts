import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { count, list, queryWords, yesOrNo } from '@/lib/api/parameters';
import type { Health } from '@/lib/api/window';

export const releasesRequest = z.object({
  cluster: list,
  namespace: list,
  /** Words, each of which must be part of a workload's kind, namespace, name or images. */
  search: queryWords,
  /** Leaves out the workloads that have the newest release everywhere. */
  lagging: yesOrNo,
  offset: count.default(0),
  limit: count.min(1, 'must be at least 1').max(100, 'is over the limit of 100').default(50),
});

export type ReleasesRequest = z.output<typeof releasesRequest>;

/** The images of a pod template. Registries are ignored, since regions often have their own. */
export interface Release {
  /** The tags that tell it from the workload's other releases. */
  label: string;
  /** As one of its clusters has them. */
  images: string[];
}

/** `unknown` is for a cluster that is not watched now, whatever it last showed. */
export type Standing = 'landed' | 'behind' | 'unready' | 'unknown';

export interface ReleaseCell {
  cluster: string;
  /** An index into the row's `releases`. */
  release: number;
  standing: Standing;
  health: Health | null;
  ready: number;
  /** The pods that run the present template. */
  updated: number;
  desired: number;
  /** Of the release's images, as the workload's pods report them. A tag that moves may have several. */
  digests: string[];
  generation: number | null;
  observedGeneration: number | null;
}

export interface ReleaseRow {
  kind: string;
  kindName: string;
  namespace: string;
  name: string;
  /** The first is the one that every cluster is measured against. */
  releases: Release[];
  /**
   * Why that one: its tags are the highest versions, or they have no order and most run it. With
   * `tied` neither holds, and no cluster is behind.
   */
  basis: 'newest' | 'commonest' | 'tied';
  standings: Record<Standing, number>;
  cells: ReleaseCell[];
  /** The clusters without a cell that might yet have the workload. */
  unread: string[];
}

/** The answer of `/api/releases`. */
export interface ReleaseGrid {
  total: number;
  /** How many of the workloads that match the search are behind or unready somewhere. */
  lagging: number;
  offset: number;
  /** Lower than was asked for where there are many clusters. */
  limit: number;
  /** Those that lag in any of these rows first. */
  clusters: string[];
  rows: ReleaseRow[];
  coverage: Coverage;
}
