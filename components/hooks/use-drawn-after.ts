import { useEffect, useState } from 'react';

/**
 * Returns false for this many frames after mounting, and true from then on. React can split a
 * render, but the browser lays out all new elements in one task, so many rows must be spread over
 * several frames.
 */
export function useDrawnAfter(frames: number): boolean {
  const [waited, setWaited] = useState(frames === 0 ? Infinity : 0);
  const isDrawn = waited >= frames;
  if (isDrawn && waited !== Infinity) setWaited(Infinity);

  useEffect(() => {
    if (isDrawn) return;
    const request = requestAnimationFrame(() => setWaited(waited + 1));
    return () => cancelAnimationFrame(request);
  }, [isDrawn, waited]);
  return isDrawn;
}
