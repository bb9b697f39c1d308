import { useEffect, useState } from 'react';

/**
 * False for so many frames after mounting, and then true for good. React can slice a render, but
 * the browser lays out all that is new in one task, so many rows must arrive over several frames.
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
