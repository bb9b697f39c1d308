import type { ActionTarget, ActionType, TargetResult } from '@/lib/api/features/actions';
import type { Settle } from './audit';
import type { Writing } from './procedure';
import { mayHaveBeenApplied, Refusal, sentenceOf } from './refusals';
import type { Address, Answer, Write } from './remote';

/** Sends a write, once the audit log has `detail`. All tries for one target share an entry. */
export type Send = (address: Address, write: Write, detail: string) => Promise<Answer>;

type Success = Pick<TargetResult, 'message' | 'warnings'> & { outcome?: 'unchanged' };

/**
 * Turns the work on one target into its result, and settles its audit entry. It never throws. Work
 * that writes only to other objects makes the entry with `begin`.
 */
export async function auditedWrite(
  action: ActionType,
  target: ActionTarget,
  { remote, record }: Writing,
  work: (send: Send, begin: (detail: string) => Promise<void>) => Promise<Success>,
): Promise<TargetResult> {
  let settle: Settle | undefined;
  let isLost = false;
  const begin = async (detail: string): Promise<void> => {
    settle ??= await record({ ...target, action, detail });
  };
  const send: Send = async (address, write, detail) => {
    await begin(detail);
    isLost = false;
    return remote.write(address, write).catch((error: unknown) => {
      isLost = mayHaveBeenApplied(error);
      throw error;
    });
  };
  try {
    const { outcome = 'done', message, warnings = [] } = await work(send, begin);
    settle?.('done', '', message);
    return { target, outcome, message, ...(warnings.length > 0 && { warnings }) };
  } catch (error) {
    const cause = sentenceOf(error);
    settle?.(isLost ? 'unknown' : 'failed', cause);
    if (isLost) {
      return { target, outcome: 'unknown', message: `${cause} The write may have been made.` };
    }
    const isUnchanged = error instanceof Refusal && error.state === 'unchanged';
    return { target, outcome: isUnchanged ? 'unchanged' : 'failed', message: cause };
  }
}
