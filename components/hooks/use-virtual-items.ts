import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { useCallback, useEffect, useLayoutEffect, useState } from 'react';

/** Items beyond each edge, since the browser scrolls before React gets the event. */
const OVERSCAN = 3;

interface Options {
  /** The element whose children the items are. It scrolls, or lies within one that does. */
  container: HTMLElement | null;
  keys: string[];
  /** In pixels. An item that is passed to `measure` has its real size from then on. */
  sizeOf: (index: number) => number;
  /** If false, every item is drawn. */
  isEnabled: boolean;
  isHorizontal?: boolean;
  /** Indexes that are drawn wherever the viewport is. */
  kept?: number[];
}

export interface VirtualItems {
  /** In order, each with the pixels that items which are not drawn take before it. */
  drawn: { index: number; gap: number }[];
  endGap: number;
  /** A ref for an element that has `data-index`. */
  measure: ((element: HTMLElement | null) => void) | undefined;
}

function scrollerOf(element: HTMLElement | null): HTMLElement | null {
  if (!element || getComputedStyle(element).overflowY === 'auto') return element;
  return scrollerOf(element.parentElement);
}

/** Which items of a long list are near the viewport. */
export function useVirtualItems(options: Options): VirtualItems {
  const { container, keys, sizeOf, isEnabled, isHorizontal = false, kept = [] } = options;
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [margin, setMargin] = useState(0);
  useLayoutEffect(() => setScroller(scrollerOf(container)), [container]);
  useEffect(() => {
    if (!isEnabled || isHorizontal || !scroller || !container || container === scroller) return;
    // Notices come and go above a list, and move where it begins.
    const request = requestAnimationFrame(() => {
      const top = container.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
      setMargin(Math.round(top + scroller.scrollTop));
    });
    return () => cancelAnimationFrame(request);
  }, [container, scroller, isEnabled, isHorizontal, keys]);

  // eslint-disable-next-line react-hooks/incompatible-library -- The React Compiler is not in use.
  const virtualizer = useVirtualizer({
    count: keys.length,
    enabled: isEnabled,
    horizontal: isHorizontal,
    overscan: OVERSCAN,
    scrollMargin: margin,
    getScrollElement: () => scroller,
    getItemKey: useCallback((index: number) => keys[index]!, [keys]),
    estimateSize: sizeOf,
    // Asking a new element for its size would add the page's layout to the task that renders it.
    measureElement: (element, entry, { measurementsCache, indexFromElement }) =>
      entry?.borderBoxSize[0]?.blockSize ?? measurementsCache[indexFromElement(element)]?.size ?? 0,
    initialOffset: () => (isHorizontal ? scroller?.scrollLeft : scroller?.scrollTop) ?? 0,
    rangeExtractor(range) {
      const others = kept.filter((index) => index >= 0 && index < range.count);
      return [...new Set([...defaultRangeExtractor(range), ...others])].sort((a, b) => a - b);
    },
    // The browser's scroll anchoring holds a line in place, also when lines are added above it.
    scrollToFn: () => undefined,
  });
  virtualizer.shouldAdjustScrollPositionOnItemSizeChange = () => false;

  if (!isEnabled) {
    return { drawn: keys.map((_, index) => ({ index, gap: 0 })), endGap: 0, measure: undefined };
  }
  const items = virtualizer.getVirtualItems();
  const endOf = (place: number): number => items[place]?.end ?? margin;
  return {
    drawn: items.map(({ index, start }, place) => ({ index, gap: start - endOf(place - 1) })),
    endGap: virtualizer.getTotalSize() + margin - endOf(items.length - 1),
    measure: virtualizer.measureElement,
  };
}
