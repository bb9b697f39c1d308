import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { HEALTH_STATUSES, type Cell } from '@/lib/api/window';
import { splitKeys } from '@/lib/formats/keys';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';
import { splitValues } from '@/lib/kube/values/value-list';
import type { Keys } from '@/lib/query/keys';
import { NO_RANK, type Order, type SortStep } from '@/lib/query/order';

const IDENTITY = ['cluster', 'namespace', 'name'];

/** Worst first, and rows without health last. */
function healthRank(status: Cell): number {
  const rank = HEALTH_STATUSES.findIndex((one) => one === status);
  return rank < 0 ? HEALTH_STATUSES.length : rank;
}

export function checkedLabelKeys(labelColumns: string): string[] {
  const keys = [...new Set(splitKeys(labelColumns))];
  if (keys.length > LIMITS.labelColumns) {
    throw new ApiError(
      'limit-exceeded',
      `labelColumns is over the limit of ${LIMITS.labelColumns}.`,
    );
  }
  const problem = keys.map(labelKeyProblem).find(Boolean);
  if (problem) throw new ApiError('bad-query', `labelColumns: ${problem}`);
  return keys;
}

/** The keys of `sort`, without their minus signs. */
export function sortedKeys(sort: string): string[] {
  return splitKeys(sort).map((item) => item.replace(/^-/, ''));
}

/** Without `keys`, it can sort only by what every row has: its identity and its health. */
export function compileOrder(sort: string, keys?: Keys): Order {
  const items = splitKeys(sort);
  if (items.length > LIMITS.sortKeys) {
    throw new ApiError('limit-exceeded', `sort is over the limit of ${LIMITS.sortKeys} keys.`);
  }
  return [...items, ...IDENTITY].flatMap((item) => {
    const descending = item.startsWith('-');
    const steps = stepsOf(descending ? item.slice(1) : item, keys);
    return steps.map((step) => ({ ...step, descending }));
  });
}

function stepsOf(written: string, keys?: Keys): Omit<SortStep, 'descending'>[] {
  const id = written.toLowerCase();
  if (IDENTITY.includes(id)) return [{ field: { id } }];
  if (id === 'health') return [{ field: { id }, rank: healthRank }];
  const { column, field, measure, isList } = keys!.demand('sort', written);
  if (!measure) return [{ field }];
  const rank = (value: Cell): number =>
    measure(isList ? (splitValues(value)[0] ?? null) : value) ?? NO_RANK;
  // Strings that are not quantities all have one rank, and then go by their text.
  return column.type === 'string' ? [{ field, rank }, { field }] : [{ field, rank }];
}
