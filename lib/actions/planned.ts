import type { ActionTarget, TargetPreview, TargetResult } from '@/lib/api/features/actions';
import { applyMergePatch } from '@/lib/kube/diff/merge-patch';
import { isKubeObject } from '@/lib/kube/object';
import { attempt, type Job } from './attempt';
import { auditedWrite } from './audited-write';
import { warningsOf } from './diff';
import { DryRuns, orExpected } from './preview';
import { oneAtATime, type Procedure, type Review, type Writing } from './procedure';
import { Refusal } from './refusals';

/** An action that is one write for each object, which a planner works out from the live object. */
export function planned(job: Job): Procedure {
  return {
    preview: (targets, review) => new DryRuns().of(targets, (one) => dryRun(job, one, review)),
    stages: oneAtATime,
    write: (target, writing) => write(job, target, writing),
  };
}

function dryRun(job: Job, target: ActionTarget, review: Review): Promise<TargetPreview> {
  const { remote, owners, diffs } = review;
  return attempt(job, remote, target, async (plan, liveTarget) => {
    const { write, address = target, before, summary, report, forecast, cautions = [] } = plan;
    const answer = await orExpected(
      remote.dryRun(address, write),
      () => before && applyMergePatch(before, write.body),
    );
    const { body } = answer;
    const diff =
      before && isKubeObject(body) ? diffs.ofChange(target, before, body) : { changes: [] };
    if (before && diff.changes.length === 0) {
      throw new Refusal('The cluster would keep it as it is.', 'unchanged');
    }
    return {
      target: { ...target, uid: liveTarget.live.metadata.uid, ...plan.pinned },
      state: 'ready',
      message: (forecast ?? report)?.(body) ?? summary,
      ...diff,
      revisions: plan.revisions,
      warnings: [
        ...cautions.map((message) => ({ message })),
        ...warningsOf(answer, liveTarget.live),
        ...(await owners.warningsFor(liveTarget, diff.changes)),
      ],
    };
  });
}

function write(job: Job, target: ActionTarget, writing: Writing): Promise<TargetResult> {
  return auditedWrite(job.type, target, writing, (send) =>
    attempt(job, writing.remote, target, async (plan, { live }) => {
      const answer = await send(plan.address ?? target, plan.write, plan.summary);
      const message = plan.report?.(answer.body) ?? plan.summary;
      return { message, warnings: warningsOf(answer, live) };
    }),
  );
}
