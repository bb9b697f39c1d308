import type { Inputs } from '@/lib/api/features/interpreter-operations';
import type { Target } from '@/lib/api/features/rule';
import type { Outcome, Script } from '@/lib/interpreter/script';
import type { Body } from '@/lib/storage/bodies/block';

/** Every script is run for every subject. */
export interface Job {
  scripts: Script[];
  /** Cached objects, which may lack their type; or the inputs of single calls. */
  subjects: { bodies: Body[]; target: Target } | { inputs: Inputs[] };
}

/**
 * For each subject, each script's outcome. It has at least the first subject, and ends early when
 * the job's time slice is over or a script has hit a limit.
 */
export type JobResult = Outcome[][];

export interface SandboxCalls {
  /**
   * `progress` has the number of the call that is under way, from one, or zero between calls. The
   * calls in `forfeited` hung an earlier thread, and count as timed out.
   */
  perform(job: Job, progress: Int32Array, forfeited: number[]): JobResult;
}
