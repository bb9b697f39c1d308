import clsx from 'clsx';
import { ArrowDown } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Button } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import type { BufferedLine } from '@/lib/formats/log-buffer';
import { LogRow, type OriginParts } from './log-row';

/**
 * Lines are plain DOM text, so that they can be selected. That limits how many can be rendered at
 * once.
 */
const PAGE = 500;
const NEAR_END_PIXELS = 4;

interface Props {
  lines: BufferedLine[];
  dropped: number;
  highlight: RegExp | undefined;
  wrap: boolean;
  shows: OriginParts;
}

/** Follows the end of the log. Scrolling up freezes the lines until the user returns to the end. */
export function LogLines({ lines, dropped, highlight, wrap, shows }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [frozen, setFrozen] = useState<{ lines: BufferedLine[]; count: number }>();
  const source = frozen?.lines ?? lines;
  const count = frozen?.count ?? PAGE;
  const fromEnd = useRef(0);

  useLayoutEffect(() => {
    const box = scroller.current!;
    box.scrollTop = box.scrollHeight - box.clientHeight - fromEnd.current;
  }, [source, count, wrap]);

  function onScroll() {
    const { scrollHeight, clientHeight, scrollTop } = scroller.current!;
    const distance = scrollHeight - clientHeight - scrollTop;
    if (distance <= NEAR_END_PIXELS) return resume();
    fromEnd.current = distance;
    if (!frozen) setFrozen({ lines, count });
  }

  function resume() {
    fromEnd.current = 0;
    setFrozen(undefined);
  }

  function jumpToEnd() {
    resume();
    scroller.current!.scrollTop = scroller.current!.scrollHeight;
  }

  const newest = frozen?.lines.reduce((most, { id }) => Math.max(most, id), -1) ?? Infinity;
  const unseen = lines.filter(({ id }) => id > newest).length;
  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <div
        ref={scroller}
        role="log"
        aria-label="Log lines"
        aria-live="off"
        tabIndex={0}
        onScroll={onScroll}
        className="@container min-h-0 flex-1 overflow-auto py-1.5 [overflow-anchor:none]"
      >
        {source.length > count ? (
          <Button
            variant="ghost"
            onClick={() => setFrozen({ lines: source, count: count + 2 * PAGE })}
            className="mx-2"
          >
            Show earlier lines
          </Button>
        ) : (
          dropped > 0 && (
            <p className="px-4 text-muted">
              {countOf(dropped, 'older line')} dropped from the buffer.
            </p>
          )
        )}
        <div
          className={clsx(
            'font-mono text-xs leading-[19px]',
            wrap ? 'wrap-anywhere whitespace-pre-wrap' : 'w-max min-w-full whitespace-pre',
          )}
        >
          {source.slice(-count).map((line) => (
            <LogRow key={line.id} line={line} highlight={highlight} {...shows} />
          ))}
        </div>
      </div>
      {frozen && (
        <Button onClick={jumpToEnd} className="absolute right-5 bottom-3 shadow-float">
          <ArrowDown />
          {unseen > 0 ? countOf(unseen, 'new line') : 'Jump to the end'}
        </Button>
      )}
    </div>
  );
}
