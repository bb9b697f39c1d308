import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { didYouMean } from '@/lib/api/suggest';
import { HEALTH_STATUSES, LABEL_COLUMN_PREFIX, type Cell } from '@/lib/api/window';
import { splitKeys } from '@/lib/formats/keys';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';
import { NO_RANK, type Order, type SortStep } from '@/lib/query/order';
import { labelColumnOf, type ViewColumn } from '@/lib/query/view-column';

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
  for (const key of keys) checkedLabelColumn(key, 'labelColumns');
  return keys;
}

function checkedLabelColumn(key: string, parameter: string): ViewColumn {
  const problem = labelKeyProblem(key);
  if (problem) throw new ApiError('bad-query', `${parameter}: ${problem}`);
  return labelColumnOf(key);
}

export function compileOrder(sort: string, columns: ViewColumn[]): Order {
  const items = splitKeys(sort);
  if (items.length > LIMITS.sortKeys) {
    throw new ApiError('limit-exceeded', `sort is over the limit of ${LIMITS.sortKeys} keys.`);
  }
  return [...items, ...IDENTITY].flatMap((item) => {
    const descending = item.startsWith('-');
    return stepsOf(descending ? item.slice(1) : item, columns).map((step) => ({
      ...step,
      descending,
    }));
  });
}

function stepsOf(written: string, columns: ViewColumn[]): Omit<SortStep, 'descending'>[] {
  const id = written.toLowerCase();
  if (IDENTITY.includes(id)) return [{ field: { id } }];
  if (id === 'health') return [{ field: { id }, rank: healthRank }];
  const view = id.startsWith(LABEL_COLUMN_PREFIX)
    ? checkedLabelColumn(written.slice(LABEL_COLUMN_PREFIX.length), 'sort')
    : columns.find(({ column }) => column.id === id);
  if (!view) {
    const keys = [...IDENTITY, 'health', ...columns.map(({ column }) => column.id)];
    throw new ApiError(
      'bad-query',
      `sort: there is no column "${written}".${didYouMean(id, keys)}`,
    );
  }
  const { column, field, measure } = view;
  if (!measure) return [{ field }];
  const byValue = { field, rank: (value: Cell): number => measure(value) ?? NO_RANK };
  // Strings that are not quantities all have one rank, and then go by their text.
  return column.type === 'string' ? [byValue, { field }] : [byValue];
}
