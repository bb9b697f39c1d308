import type { Coverage } from './coverage';
import { FACET_NAMES, type Facets, type Row, type RowWindow } from './window';

/** What changed in a window. A part that did not change is left out. */
export interface WindowDelta {
  total?: number;
  /** Positions, in the window as it was, of rows that left, moved or changed. */
  remove?: number[];
  /** Rows to put in afterwards, in order, each with its position in the window as it now is. */
  insert?: { index: number; row: Row }[];
  /** Only the counts that changed. Zero means that the value is gone. */
  facets?: Partial<Facets>;
  coverage?: Coverage;
}

/** The delta that turns `before` into `after`, or null if they are equal. Columns must agree. */
export function diffWindows(before: RowWindow, after: RowWindow): WindowDelta | null {
  const delta: WindowDelta = diffRows(before.rows, after.rows);
  if (before.total !== after.total) delta.total = after.total;
  for (const name of FACET_NAMES) {
    const changed = diffCounts(before.facets[name], after.facets[name]);
    if (changed.length > 0) delta.facets = { ...delta.facets, [name]: Object.fromEntries(changed) };
  }
  if (textOf(before.coverage) !== textOf(after.coverage)) delta.coverage = after.coverage;
  return Object.keys(delta).length > 0 ? delta : null;
}

/** Rows that the delta does not touch keep their identity, so a view can skip them. */
export function applyDelta(window: RowWindow, delta: WindowDelta): RowWindow {
  const removed = new Set(delta.remove);
  const rows = window.rows.filter((_, index) => !removed.has(index));
  for (const { index, row } of delta.insert ?? []) rows.splice(index, 0, row);

  const facets = { ...window.facets };
  for (const name of FACET_NAMES) {
    const changed = delta.facets?.[name];
    if (!changed) continue;
    const counts = Object.entries({ ...facets[name], ...changed });
    facets[name] = Object.fromEntries(counts.filter(([, count]) => count > 0));
  }
  const { total = window.total, coverage = window.coverage } = delta;
  return { ...window, total, rows, facets, coverage };
}

/** Rows and coverage are immutable and outlive many frames, so each is serialized once. */
const texts = new WeakMap<object, string>();

function textOf(value: Row | Coverage): string {
  let text = texts.get(value);
  if (text === undefined) texts.set(value, (text = JSON.stringify(value)));
  return text;
}

function diffRows(before: Row[], after: Row[]): WindowDelta {
  const positions = new Map(before.map((row, index) => [textOf(row), index]));
  const kept = new Set<number>();
  const insert: { index: number; row: Row }[] = [];
  let lastKept = -1;
  after.forEach((row, index) => {
    const position = positions.get(textOf(row)) ?? -1;
    if (position > lastKept) kept.add((lastKept = position));
    else insert.push({ index, row });
  });
  const remove = [...before.keys()].filter((index) => !kept.has(index));
  return { ...(remove.length > 0 && { remove }), ...(insert.length > 0 && { insert }) };
}

function diffCounts(
  before: Record<string, number>,
  after: Record<string, number>,
): [string, number][] {
  if (before === after) return [];
  const changed = Object.entries(after).filter(([value, count]) => before[value] !== count);
  const gone = Object.keys(before).filter((value) => !Object.hasOwn(after, value));
  return [...changed, ...gone.map((value): [string, number] => [value, 0])];
}
