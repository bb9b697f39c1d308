import { Refusal, type Pinned } from '@/lib/actions/refusals';
import type { Address, Remote, Write } from '@/lib/actions/remote';
import type { ActionTarget, RevisionChoice } from '@/lib/api/features/actions';
import { applyMergePatch, mergePatchOf } from '@/lib/kube/diff/merge-patch';
import type { KubeObject } from '@/lib/kube/object';

/** One target, as its cluster has it at this moment. */
export interface LiveTarget {
  target: ActionTarget;
  live: KubeObject;
  remote: Remote;
}

export interface Plan {
  write: Write;
  /** Where the write goes, if not to the target. */
  address?: Address;
  /** What a dry run warns of, beside what the cluster does. */
  cautions?: string[];
  /** What the answer to the write is compared with. Absent if the write removes or creates an object. */
  before?: KubeObject;
  /** For the operator and the audit log, so it holds no value from the object's content. */
  summary: string;
  /** Added to the preview's target, so that a run of it does what was reviewed. */
  pinned?: Pinned;
  revisions?: RevisionChoice[];
  /** Adds to the cluster's refusal what only the plan knows. */
  explain?(refusal: string): string;
  /** Replaces the summary once the cluster has answered. */
  report?(answer: unknown): string;
  /** Replaces `report` in a dry run, where the report would claim too much. */
  forecast?(answer: unknown): string;
}

/** Works out the write for one target. Throws a Refusal if there is none to make. */
export type Planner = (liveTarget: LiveTarget) => Plan | Promise<Plan>;

/** A patch that carries the uid, so that the cluster refuses it for a new object of that name. */
export function patchTo(live: KubeObject, wanted: object, summary: string): Plan {
  const patch = mergePatchOf(live, wanted);
  if (Object.keys(patch).length === 0)
    throw new Refusal('There is nothing to change.', 'unchanged');
  const body = applyGuard(patch, { uid: live.metadata.uid });
  return { write: { method: 'PATCH', body }, before: live, summary };
}

export function patchWith(live: KubeObject, change: object, summary: string): Plan {
  return patchTo(live, applyMergePatch(live, change) as object, summary);
}

/**
 * A patch replaces entire lists, so one that was computed from their items requires this resource
 * version.
 */
export function atVersionOf({ metadata }: KubeObject, plan: Plan): Plan {
  const body = applyGuard(plan.write.body, { resourceVersion: metadata.resourceVersion });
  return { ...plan, write: { ...plan.write, body } };
}

function applyGuard(patch: { metadata?: unknown }, guard: object): object {
  return { ...patch, metadata: { ...(patch.metadata as object | undefined), ...guard } };
}
