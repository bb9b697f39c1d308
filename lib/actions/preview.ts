import type { ActionTarget, TargetPreview } from '@/lib/api/features/actions';
import { applyMergePatch } from '@/lib/kube/diff/merge-patch';
import { isKubeObject } from '@/lib/kube/object';
import { SourceError } from '@/lib/sources/source-error';
import { attempt, type Job } from './attempt';
import { diffOf, warningsOf } from './diff';
import type { Owners } from './owners';
import { NoDryRunError, Refusal, sentenceOf } from './refusals';
import type { Answer, Remote } from './remote';

const DRY_RUNS_AT_ONCE = 4;

/** Dry runs of one cluster's targets. Once the cluster fails to answer, the rest do not wait for it. */
export async function previewCluster(
  job: Job,
  remote: Remote,
  owners: Owners,
  targets: ActionTarget[],
): Promise<TargetPreview[]> {
  const previews: TargetPreview[] = [];
  const waiting = targets.entries();
  let silence: SourceError | undefined;
  async function work(): Promise<void> {
    for (const [index, target] of waiting) {
      try {
        if (silence) throw silence;
        previews[index] = await dryRun(job, remote, owners, target);
      } catch (error) {
        if (error instanceof SourceError && error.status === undefined && error.code !== 'server')
          silence = error;
        const { state, pinned } = error instanceof Refusal ? error : new Refusal('');
        previews[index] = {
          target: { ...target, ...pinned },
          state,
          message: sentenceOf(error),
          changes: [],
          warnings: [],
        };
      }
    }
  }
  await Promise.all(Array.from({ length: DRY_RUNS_AT_ONCE }, work));
  return previews;
}

function dryRun(
  job: Job,
  remote: Remote,
  owners: Owners,
  target: ActionTarget,
): Promise<TargetPreview> {
  return attempt(job, remote, target, async (plan, liveTarget) => {
    const { write, before, summary, pinned, revisions, report, forecast } = plan;
    const answer = await remote.dryRun(target, write).catch((error: unknown): Answer => {
      if (!(error instanceof NoDryRunError)) throw error;
      const warning = `This was not validated, because the cluster takes no dry run of it: ${error.message}.`;
      return { body: before && applyMergePatch(before, write.body), warnings: [warning] };
    });
    const { body } = answer;
    const changes = before && isKubeObject(body) ? diffOf(before, body) : [];
    if (before && changes.length === 0) {
      throw new Refusal('The cluster would keep it as it is.', 'unchanged');
    }
    return {
      target: { ...target, uid: liveTarget.live.metadata.uid, ...pinned },
      state: 'ready',
      message: (forecast ?? report)?.(body) ?? summary,
      changes,
      revisions,
      warnings: [
        ...warningsOf(answer, liveTarget.live),
        ...(await owners.warningsFor(liveTarget, changes)),
      ],
    };
  });
}
