import { setImmediate } from 'node:timers/promises';
import type { Caller } from '@/lib/access/caller';
import { ApiError, messageOf } from '@/lib/api/errors';
import type { AuditEntry, AuditLog, AuditRequest } from '@/lib/api/features/audit';
import { Revision } from '@/lib/async/changes';
import { systemClock } from '@/lib/async/clock';
import type { AuditRecords, KindName } from '@/lib/database/audit-records';
import { causeOf } from '@/lib/database/errors';

/** An action that is about to be taken. Fields that do not apply to it are left out. */
export type AuditedAction = Pick<AuditEntry, 'via' | 'action' | 'kind'> &
  Partial<Pick<AuditEntry, 'cluster' | 'namespace' | 'name' | 'detail'>>;

/** `detail` replaces the entry's, where what was done differs from what was asked for. */
export type Settle = (outcome: AuditEntry['outcome'], message?: string, detail?: string) => void;

type NewEntry = Omit<AuditEntry, 'id'>;

interface Batch {
  entries: NewEntry[];
  ids: Promise<number[]>;
}

const LONGEST_TEXT = 1000;

function shortened(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT - 1)}…` : text;
}

/** A command is kept whole, since its end may be what matters. Its request has limited its length. */
function detailOf({ action }: AuditedAction, detail: string): string {
  return action === 'exec' ? detail : shortened(detail);
}

/**
 * Who wrote what, and who saw a Secret. An entry is on disk before the action is taken, so a crash
 * leaves it as `unknown`, and what cannot be recorded is not done.
 */
export class Audit {
  /** Raised when an entry has been added or settled. */
  readonly changes = new Revision();
  private batch: Batch | undefined;

  constructor(
    private readonly records: AuditRecords,
    private readonly onError: (error: unknown) => void,
    private readonly clock = systemClock,
  ) {}

  begin(caller: Caller, audited: AuditedAction): Settle {
    const [id] = this.add([this.entryOf(caller, audited)]);
    return this.settlerOf(id!, audited);
  }

  /** As `begin`, but the entries of one turn of the event loop share a sync of the disk. */
  async beginInBatch(caller: Caller, audited: AuditedAction): Promise<Settle> {
    const { entries, ids } = (this.batch ??= this.startBatch());
    const index = entries.push(this.entryOf(caller, audited)) - 1;
    return this.settlerOf((await ids)[index]!, audited);
  }

  /** Records an action, as failed if `act` throws. */
  async track<Result>(
    caller: Caller,
    audited: AuditedAction,
    act: () => Promise<Result>,
  ): Promise<Result> {
    const settle = this.begin(caller, audited);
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

  private entryOf(caller: Caller, audited: AuditedAction): NewEntry {
    const { via, action, kind, cluster = '', namespace = '', name = '', detail = '' } = audited;
    return {
      at: new Date(this.clock.now()).toISOString(),
      user: userOf(caller),
      via,
      action,
      cluster,
      kind,
      namespace,
      name: shortened(name),
      detail: detailOf(audited, detail),
      outcome: 'unknown',
      message: 'No answer has come.',
    };
  }

  private startBatch(): Batch {
    const entries: NewEntry[] = [];
    const ids = setImmediate().then(() => {
      this.batch = undefined;
      return this.add(entries);
    });
    return { entries, ids };
  }

  private add(entries: NewEntry[]): number[] {
    try {
      const ids = this.records.add(entries);
      this.changes.raise();
      return ids;
    } catch (error) {
      this.onError(error);
      const message = `The audit log cannot be written, so nothing was done: ${causeOf(error)}.`;
      throw new ApiError('unavailable', message);
    }
  }

  private settlerOf(id: number, audited: AuditedAction): Settle {
    return (outcome, message = '', detail = audited.detail ?? '') => {
      try {
        this.records.settle(id, outcome, shortened(message), detailOf(audited, detail));
        this.changes.raise();
      } catch (error) {
        this.onError(error);
      }
    };
  }
}

function userOf({ id, user }: Caller): string {
  return user?.name ?? id;
}
