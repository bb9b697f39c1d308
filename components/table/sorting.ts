import { LIMITS } from '@/lib/api/limits';
import type { Column } from '@/lib/api/window';
import { splitKeys } from '@/lib/formats/keys';

export function sortKeys(sort: string): string[] {
  return splitKeys(sort);
}

export function sortedColumn(key: string): string {
  return key.replace(/^-/, '');
}

/** The direction of what the cells show. A time shows as an age, which falls as the time rises. */
export function directionOf(sort: string, column: Column): 'ascending' | 'descending' | undefined {
  const key = sortKeys(sort).find((one) => sortedColumn(one) === column.id);
  if (key === undefined) return undefined;
  return key.startsWith('-') === (column.type === 'time') ? 'ascending' : 'descending';
}

/** A click goes to the likelier direction (newest, most, A to Z), then the other, then none. */
export function nextSort(sort: string, column: Column, keepOthers: boolean): string {
  const { id, type } = column;
  const cycle = type === 'string' ? [id, `-${id}`] : [`-${id}`, id];
  const keys = sortKeys(sort);
  const place = keys.findIndex((key) => sortedColumn(key) === id);
  const next = cycle[cycle.indexOf(keys[place] ?? '') + 1] ?? '';
  if (!keepOthers) return next;
  const all = place < 0 ? [...keys, next] : keys.with(place, next);
  return all.filter(Boolean).slice(-LIMITS.sortKeys).join(',');
}
