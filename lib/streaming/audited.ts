import type { Settle } from '@/lib/actions/audit';
import { messageOf } from '@/lib/api/errors';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { explainIn } from './errors';
import type { StreamingServices } from './services';
import type { Session } from './sessions';

/**
 * Records what is about to be done, and then does it. `work` settles the entry once that is under
 * way. If it throws before, the entry has failed.
 */
export async function audited<Result>(
  { audit }: StreamingServices,
  session: Session,
  entry: ObjectIdentity & { kind?: string; action: string; detail: string },
  work: (settle: Settle) => Promise<Result>,
): Promise<Result> {
  const settle = audit.begin(session.caller, { kind: 'pods', ...entry, via: 'api' });
  let isSettled = false;
  try {
    return await work((...outcome) => {
      isSettled = true;
      settle(...outcome);
    });
  } catch (thrown) {
    const error = session.cause ?? explainIn(entry.cluster, thrown);
    const hasLeft = session.signal.aborted && !session.cause;
    if (!isSettled) settle('failed', hasLeft ? 'It was cancelled.' : messageOf(error));
    throw error;
  }
}
