import { type RefObject, useLayoutEffect, useState } from 'react';
import { bodyHeight, ROW_HEIGHT, type RowRange, scrollRatio } from './geometry';

/** Extra rows beyond each edge, because the browser scrolls before React gets the event. */
const OVERSCAN_ROWS = 12;

export interface Viewport {
  visible: RowRange;
  drawn: RowRange;
  /** Where in the body the first drawn row goes. */
  drawnTop: number;
  /** Scrolls as little as it takes to show the row. */
  reveal: (index: number) => void;
}

/** Which rows the scroller shows. Its cost does not depend on the number of rows. */
export function useViewport(scroller: RefObject<HTMLElement | null>, total: number): Viewport {
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(0);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => {
      setScrollTop(element.scrollTop);
      // The sticky header covers one row's worth.
      setHeight(Math.max(0, element.clientHeight - ROW_HEIGHT));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', measure);
    };
  }, [scroller]);

  const ratio = scrollRatio(total, height);
  const scrolled = Math.max(0, Math.min(scrollTop, bodyHeight(total) - height));
  const top = Math.round(scrolled * ratio);
  const start = Math.floor(top / ROW_HEIGHT);
  const end = Math.min(total, Math.ceil((top + height) / ROW_HEIGHT));
  const drawn = {
    start: Math.max(0, start - OVERSCAN_ROWS),
    end: Math.min(total, end + OVERSCAN_ROWS),
  };

  function reveal(index: number) {
    const element = scroller.current;
    if (!element) return;
    const latest = Math.floor((index * ROW_HEIGHT) / ratio);
    const earliest = Math.ceil(((index + 1) * ROW_HEIGHT - height) / ratio);
    element.scrollTo({ top: Math.min(latest, Math.max(earliest, element.scrollTop)) });
  }

  const drawnTop = drawn.start * ROW_HEIGHT - top + scrolled;
  return { visible: { start, end }, drawn, drawnTop, reveal };
}
