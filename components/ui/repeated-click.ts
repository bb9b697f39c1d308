import type { MouseEvent } from 'react';

/**
 * Ignores the second click of a double click, which was aimed at whatever was there before the
 * first.
 */
export function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
