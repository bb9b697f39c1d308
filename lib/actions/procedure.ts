import type {
  ActionTarget,
  DrainProgress,
  TargetPreview,
  TargetResult,
} from '@/lib/api/features/actions';
import type { Clock } from '@/lib/async/clock';
import type { AuditedAction, Settle } from './audit';
import type { Diffs } from './diff';
import type { Owners } from './owners';
import type { Remote } from './remote';

/** What the dry runs in one cluster work with. */
export interface Review {
  remote: Remote;
  owners: Owners;
  diffs: Diffs;
}

/** What the writes to one cluster work with. */
export interface Writing {
  remote: Remote;
  clock: Clock;
  /** Ends every wait. A request that is under way is left to finish. */
  cancelled: AbortSignal;
  /** Puts an entry into the audit log. Rejects if it cannot, and then nothing may be sent. */
  record(entry: Omit<AuditedAction, 'via'>): Promise<Settle>;
  report(progress: DrainProgress): void;
}

export interface Preparation {
  /** The result of the target at which it failed. That stops the run. */
  failure?: TargetResult;
  /** For each target that it has changed, what its result says if the run never gets to it. */
  leftovers: Map<ActionTarget, Pick<TargetResult, 'message' | 'staysCordoned'>>;
}

/** How one action is tried and carried out in a cluster. None of it throws for a target that fails. */
export interface Procedure {
  preview(targets: ActionTarget[], review: Review): Promise<TargetPreview[]>;
  /** The targets in the order of writing. Those of one stage may be written at the same time. */
  stages(targets: ActionTarget[]): ActionTarget[][];
  /** Comes before the first write to these targets, which are all that the cluster has. */
  prepare?(targets: ActionTarget[], writing: Writing): Promise<Preparation>;
  write(target: ActionTarget, writing: Writing): Promise<TargetResult>;
}

export function oneAtATime(targets: ActionTarget[]): ActionTarget[][] {
  return targets.map((target) => [target]);
}
