import type { Caller } from '@/lib/access/caller';
import type { AuditEntry, AuditLog, AuditRequest } from '@/lib/api/audit';
import { ApiError, messageOf } from '@/lib/api/errors';
import type { AuditRecords, KindName } from '@/lib/database/audit-records';
import { causeOf } from '@/lib/database/trouble';

/** What someone is about to do. What does not apply to it is left out. */
export type AuditedAction = Pick<AuditEntry, 'via' | 'action' | 'kind'> &
  Partial<Pick<AuditEntry, 'cluster' | 'namespace' | 'name' | 'detail'>>;

/** `detail` replaces the entry's, where what was done differs from what was asked for. */
export type Settle = (outcome: AuditEntry['outcome'], message?: string, detail?: string) => void;

const LONGEST_TEXT = 1000;

/**
 * Who wrote what, and who saw a Secret. An entry is on disk before the deed is done, so a crash
 * leaves it as `unknown`, and what cannot be recorded is not done.
 */
export class Audit {
  constructor(
    private readonly records: AuditRecords,
    private readonly onError: (error: unknown) => void,
  ) {}

  begin(caller: Caller, deed: AuditedAction): Settle {
    const id = this.add(caller, deed);
    return (outcome, message = '', detail = deed.detail ?? '') => {
      try {
        this.records.settle(
          id,
          outcome,
          message.slice(0, LONGEST_TEXT),
          detail.slice(0, LONGEST_TEXT),
        );
      } catch (error) {
        this.onError(error);
      }
    };
  }

  /** For a deed that has failed if it throws. */
  async track<Result>(
    caller: Caller,
    deed: AuditedAction,
    act: () => Promise<Result>,
  ): Promise<Result> {
    const settle = this.begin(caller, deed);
    try {
      const result = await act();
      settle('done');
      return result;
    } catch (error) {
      settle('failed', messageOf(error));
      throw error;
    }
  }

  /** Entries name objects, so whoever may not see everything reads only their own. */
  read(request: AuditRequest, caller: Caller, kinds: KindName[]): AuditLog {
    return this.records.find(request, kinds, caller.isAdmin ? undefined : userOf(caller));
  }

  private add(caller: Caller, deed: AuditedAction): number {
    const { via, action, kind, cluster = '', namespace = '', name = '', detail = '' } = deed;
    try {
      return this.records.add({
        at: new Date().toISOString(),
        user: userOf(caller),
        via,
        action,
        cluster,
        kind,
        namespace,
        name: name.slice(0, LONGEST_TEXT),
        detail: detail.slice(0, LONGEST_TEXT),
        outcome: 'unknown',
        message: 'No answer has come.',
      });
    } catch (error) {
      this.onError(error);
      const message = `The audit log cannot be written, so nothing was done: ${causeOf(error)}.`;
      throw new ApiError('unavailable', message);
    }
  }
}

function userOf({ id, user }: Caller): string {
  return user?.name ?? id;
}
