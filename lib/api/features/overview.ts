import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { count, list, required, wait } from '@/lib/api/parameters';
import type { HealthStatus } from '@/lib/api/window';

export const overviewRequest = z.object({
  cluster: list,
  namespace: list,
  /** How many of the most serious problems to skip. */
  offset: count.default(0),
  /** Seconds to wait for kinds that the overview has just started to cache. */
  wait: wait.default(0),
});

/** A one-time request waits by default, or the first one would miss autoscalers and claims. */
export const overviewOnceRequest = overviewRequest.extend({ wait: wait.default(3) });

export const muteRequest = z.object({
  key: required("a problem's key").max(131_072, 'is over the limit of 128 KiB'),
  /** Zero ends the mute. */
  minutes: count.max(30 * 24 * 60, 'is over the limit of 30 days'),
});

export type OverviewRequest = z.output<typeof overviewRequest>;
export type MuteRequest = z.output<typeof muteRequest>;

/** A number, and the query that gives as many rows of the kind. */
export interface Counted {
  count: number;
  kind: string;
  q: string;
}

/** Objects of one workload that are broken for one reason, in any number of clusters. */
export interface Problem extends Counted {
  /** It stays the same for as long as the line is there. */
  id: string;
  /** Names the line with all that is on it now, which is what a mute covers. */
  key: string;
  namespace: string;
  /** `Kind/name` of the workload or of the object itself. Empty for several nodes, which go together. */
  subject: string;
  /** The subject's kind id, if a cluster serves it. */
  subjectKind: string | null;
  status: HealthStatus;
  reason: string;
  /** Reasons that are stages of the same failure, such as `Error` and `CrashLoopBackOff`. */
  reasons: string[];
  /** Why the cluster refuses the workload's pods, if an Event says so. */
  message?: string;
  since: string;
  /** The clusters that have it, those with the most objects first. */
  clusters: { name: string; count: number }[];
  mutedUntil?: string;
}

export interface ClusterHeat {
  name: string;
  pods: number;
  /** Pods that are Degraded, Missing or Unknown. */
  broken: number;
}

export interface TrendPoint {
  at: string;
  /** The most pods that were broken at once in this minute. */
  broken: number;
  /** Not every cluster was watched, so more may have been. */
  atLeast: boolean;
}

export interface WarningGroup extends Counted {
  reason: string;
  namespace: string;
  /** The object of the latest event. */
  object: string;
  message: string;
  lastSeen: string;
  clusters: string[];
}

export interface Usage {
  requested: number;
  allocatable: number;
}

export interface UpgradeFacts {
  cluster: string;
  version: string;
  /** How many minor versions it is behind the newest in view. */
  behind: number;
  /** `skew` is how many minor versions they are behind their server; negative if ahead.
   * With `blocksUpgrade`, the server's next minor version would not support them. */
  kubelets: (Counted & { version: string; skew: number; blocksUpgrade: boolean })[];
  unreadyNodes: Counted;
  /** Cores and bytes. Null unless all its pods and nodes are known. */
  capacity: { cpu: Usage; memory: Usage } | null;
  blockingBudgets: Counted;
  failingApis: Counted;
  /** The kinds that are not known in full, whose counts may be too low. */
  unknown: string[];
}

export interface CrdDrift {
  name: string;
  /** Served versions, with a star on the stored one. The commonest come first. */
  variants: { versions: string; clusters: string[] }[];
}

export interface Overview {
  /** One page, of which the first has the most serious. All muted ones follow. */
  problems: Problem[];
  /** Of problems that are not muted, shown or not. */
  total: number;
  offset: number;
  clusters: ClusterHeat[];
  trend: TrendPoint[];
  warnings: WarningGroup[];
  upgrade: UpgradeFacts[];
  crdDrift: CrdDrift[];
  coverage: Coverage;
}
