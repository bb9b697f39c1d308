export const ROW_HEIGHT = 32;

/** Browsers cap an element's height, Firefox at 17 million pixels and less when zoomed in. */
const MAX_BODY_HEIGHT = 8_000_000;

/** Windows start at multiples of this, so most scrolling stays inside the one that is open. */
const CHUNK_ROWS = 100;
export const WINDOW_ROWS = 3 * CHUNK_ROWS;

/** Rows are requested when they come within this many rows of the viewport. */
const LOOKAHEAD_ROWS = 40;

/** Row indexes, `end` excluded. */
export interface RowRange {
  start: number;
  end: number;
}

export function bodyHeight(total: number): number {
  return Math.min(total * ROW_HEIGHT, MAX_BODY_HEIGHT);
}

/** How many pixels of rows pass for each pixel scrolled: 1, unless the body is capped. */
export function scrollRatio(total: number, viewport: number): number {
  const scrollable = bodyHeight(total) - viewport;
  return scrollable > 0 ? (total * ROW_HEIGHT - viewport) / scrollable : 1;
}

/**
 * The offset of a window that contains the range. The current offset is kept for as long as
 * possible.
 */
export function windowOffset(current: number, { start, end }: RowRange): number {
  const holdsStart = Math.max(0, start - LOOKAHEAD_ROWS) >= current;
  if (holdsStart && end + LOOKAHEAD_ROWS <= current + WINDOW_ROWS) return current;
  return Math.max(0, Math.floor((start + end) / 2 / CHUNK_ROWS) - 1) * CHUNK_ROWS;
}

/** Laying out a whole screenful of new rows in one frame would hold up typing and scrolling. */
const SEEN_ROWS_PER_FRAME = 12;
const UNSEEN_ROWS_PER_FRAME = 4;

/** How many frames a new row waits: those in view come first, from the top, and then the nearest. */
export function drawingDelay(index: number, { start, end }: RowRange): number {
  const distance = Math.max(0, start - index, index + 1 - end);
  const place = (distance > 0 ? end - 1 : index) - start;
  return (
    Math.floor(Math.max(place, 0) / SEEN_ROWS_PER_FRAME) +
    Math.ceil(distance / UNSEEN_ROWS_PER_FRAME)
  );
}
