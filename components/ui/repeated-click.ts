import type { MouseEvent } from 'react';

/** The second click of a double click was aimed at whatever stood there before the first. */
export function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
