import type { Caller } from '@/lib/access/caller';
import type { ActionTarget, TargetResult } from '@/lib/api/actions';
import { attempt, type Job } from './attempt';
import type { Audit, Settle } from './audit';
import { warningsOf } from './diff';
import { isInDoubt, Refusal, sentenceOf } from './refusals';
import type { Remote } from './remote';

/** Makes one write. It is in the audit log before it is sent, and never throws. */
export async function apply(
  job: Job,
  remote: Remote,
  target: ActionTarget,
  { audit, caller }: { audit: Audit; caller: Caller },
): Promise<TargetResult> {
  let settle: Settle | undefined;
  let isLost = false;
  try {
    return await attempt(job, remote, target, async ({ write, summary, report }, { live }) => {
      settle ??= audit.begin(caller, { ...target, via: 'api', action: job.type, detail: summary });
      const answer = await remote.write(target, write).catch((error: unknown) => {
        isLost = isInDoubt(error);
        throw error;
      });
      const message = report?.(answer.body) ?? summary;
      settle('done', '', message);
      const warnings = warningsOf(answer, live);
      return { target, outcome: 'done', message, ...(warnings.length > 0 && { warnings }) };
    });
  } catch (error) {
    const cause = sentenceOf(error);
    settle?.(isLost ? 'unknown' : 'failed', cause);
    if (isLost) {
      return { target, outcome: 'unknown', message: `${cause} The write may have been made.` };
    }
    const isSo = error instanceof Refusal && error.state === 'unchanged';
    return { target, outcome: isSo ? 'unchanged' : 'failed', message: cause };
  }
}
