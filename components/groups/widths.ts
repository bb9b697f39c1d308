import type { Group } from '@/lib/api/features/groups';
import type { Column } from '@/lib/api/window';
import { keyHeading } from './group-parts';

const CHARACTER_WIDTH = 7.2;
/** The cell's padding, and room for a cluster's mark. */
const PADDING = 46;
const STALE_TAG_WIDTH = 96;
const NARROWEST = 120;
const WIDEST = 440;
/** Widths change in steps of this, so that few live changes move a column. */
const STEP = 40;

/** Widths that fit the keys' values. Only some lines are drawn, so the browser cannot tell. */
export function keyWidths(
  keys: Column[],
  lines: Pick<Group, 'values'>[],
  hasStale: boolean,
): number[] {
  return keys.map((column, index) => {
    const lengths = lines.map(({ values }) => values[index]?.length ?? 0);
    const needed =
      Math.max(keyHeading(column, keys).length, ...lengths) * CHARACTER_WIDTH + PADDING;
    const width = Math.max(NARROWEST, Math.min(WIDEST, Math.ceil(needed / STEP) * STEP));
    return width + (index === 0 && hasStale ? STALE_TAG_WIDTH : 0);
  });
}

export function pivotColumnWidth(heading: string): number {
  return Math.max(104, Math.min(220, Math.ceil(heading.length * CHARACTER_WIDTH) + PADDING));
}
