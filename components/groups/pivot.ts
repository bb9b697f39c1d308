import type { Group, Groups } from '@/lib/api/features/groups';
import type { Column } from '@/lib/api/window';

type Value = Group['values'][number];

/** The groups with the values of their second key as columns. */
export interface Pivot {
  /** The keys that stay rows. */
  keys: Column[];
  across: Column;
  /** In the order of their text, with no value last, so that live changes do not move them. */
  columns: Value[];
  /** In the order of their largest group. */
  rows: PivotRow[];
}

export interface PivotRow {
  values: Value[];
  cells: Map<Value, Group>;
}

const ACROSS = 1;
const byText = new Intl.Collator('en', { numeric: true }).compare;

/** A group's count, or with a key its sum. It is undefined if none of the objects has a value. */
export function measureOf({ count, sums, missing }: Group, key: string): number | undefined {
  if (key === '') return count;
  return Object.hasOwn(sums, key) && missing[key] !== count ? sums[key] : undefined;
}

export function pivotOf({ by, groups }: Pick<Groups, 'by' | 'groups'>): Pivot {
  const rows = new Map<string, PivotRow>();
  const columns = new Set<Value>();
  for (const group of groups) {
    const values = group.values.toSpliced(ACROSS, 1);
    const id = JSON.stringify(values);
    const row = rows.get(id) ?? { values, cells: new Map() };
    rows.set(id, row);
    row.cells.set(group.values[ACROSS] ?? null, group);
    columns.add(group.values[ACROSS] ?? null);
  }
  return {
    keys: by.toSpliced(ACROSS, 1),
    across: by[ACROSS]!,
    columns: [...columns].sort((one, other) =>
      one === null ? 1 : other === null ? -1 : byText(one, other),
    ),
    rows: [...rows.values()],
  };
}
