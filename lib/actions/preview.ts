import pLimit from 'p-limit';
import type { ActionTarget, TargetPreview } from '@/lib/api/features/actions';
import type { SourceError } from '@/lib/sources/source-error';
import { isSilence, NoDryRunError, Refusal, sentenceOf } from './refusals';
import type { Answer } from './remote';

const DRY_RUNS_AT_ONCE = 4;

/** Dry runs in one cluster. Once the cluster fails to answer, the rest do not wait for it. */
export class DryRuns {
  private silence: SourceError | undefined;

  constructor(private readonly atOnce = DRY_RUNS_AT_ONCE) {}

  /** What `dryRun` throws becomes that target's preview. */
  of(
    targets: ActionTarget[],
    dryRun: (target: ActionTarget) => Promise<TargetPreview>,
  ): Promise<TargetPreview[]> {
    return pLimit(this.atOnce).map(targets, async (target) => {
      try {
        if (this.silence) throw this.silence;
        return await dryRun(target);
      } catch (error) {
        if (isSilence(error)) this.silence = error;
        const { state, pinned } = error instanceof Refusal ? error : new Refusal('');
        const message = sentenceOf(error);
        return { target: { ...target, ...pinned }, state, message, changes: [], warnings: [] };
      }
    });
  }
}

/** The answer to a dry run, or where the cluster takes none, `expected` with a warning. */
export function orExpected(dryRun: Promise<Answer>, expected: () => unknown): Promise<Answer> {
  return dryRun.catch((error: unknown): Answer => {
    if (!(error instanceof NoDryRunError)) throw error;
    const warning = `This was not validated, because the cluster takes no dry run of it: ${error.message}.`;
    return { body: expected(), warnings: [warning] };
  });
}
