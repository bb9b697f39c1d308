import type { Purpose, ScriptProblem } from '@/lib/api/features/interpreter-operations';
import type { Preview, PreviewRow } from '@/lib/api/features/interpreters';
import { HEALTH_STATUSES } from '@/lib/api/window';

export const ROWS_PER_CHANGE = 200;

/** A message may have the object's name in it, and so differ for each. */
const MOST_FAILURES = 20;

/** Counts all that a draft would change, and keeps the first rows of each change. */
export class DraftChanges {
  private readonly changes = new Map<string | null, Preview['changes'][number]>();
  private readonly failures = new Map<string, Preview['failures'][number]>();

  addChange(row: PreviewRow): void {
    const to = row.after?.status ?? null;
    const change = this.changes.get(to) ?? { to, count: 0, rows: [] };
    this.changes.set(to, change);
    if (++change.count <= ROWS_PER_CHANGE) change.rows.push(row);
  }

  addFailure(operation: Purpose, given: ScriptProblem, row: PreviewRow): void {
    const keyOf = ({ line, message }: ScriptProblem): string => `${operation} ${line} ${message}`;
    const hasRoom = this.failures.has(keyOf(given)) || this.failures.size < MOST_FAILURES;
    const problem = hasRoom ? given : { message: 'other errors' };
    const failure = this.failures.get(keyOf(problem)) ?? { ...problem, operation, count: 0, row };
    this.failures.set(keyOf(problem), failure);
    failure.count++;
  }

  /** The worst change and the commonest failure first. */
  get summary(): Pick<Preview, 'changes' | 'failures'> {
    return {
      changes: [...HEALTH_STATUSES, null].flatMap((status) => this.changes.get(status) ?? []),
      failures: [...this.failures.values()].sort((left, right) => right.count - left.count),
    };
  }
}
