import { ChevronsDown } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useKinds } from '@/components/fleet/use-kinds';
import { useCurrentKind } from './use-current-kind';

/**
 * The scrolling part of the sidebar. It hints that there is more below, and scrolls the current
 * kind into view.
 */
export function SidebarScroller({ children }: { children: ReactNode }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const cue = useRef<HTMLDivElement>(null);
  const kind = useCurrentKind()?.id;
  // Show the hint only once the kinds have loaded, or they would push it down the sidebar.
  const hasKinds = useKinds().length > 0;

  useEffect(() => {
    const link = scroller.current?.querySelector('[aria-current]')?.getBoundingClientRect();
    if (!kind || !link || !scroller.current || !cue.current) return;
    const { top, height } = scroller.current.getBoundingClientRect();
    if (link.top >= top && link.bottom <= cue.current.getBoundingClientRect().top) return;
    // `scrollIntoView` would also move the place from which Tab starts.
    scroller.current.scrollBy({ top: link.top - top - height / 2 });
  }, [kind]);

  return (
    <div ref={scroller} className="min-h-0 flex-1 scroll-pb-6 overflow-y-auto px-2">
      {children}
      {hasKinds && (
        <>
          <div
            ref={cue}
            aria-hidden
            className="pointer-events-none sticky bottom-0 flex h-6 items-end justify-center bg-linear-to-t from-panel from-50% pb-0.5 text-muted"
          >
            <ChevronsDown />
          </div>
          {/* Covers the cue where it comes to rest, at the end of the list. */}
          <div className="relative -mt-6 h-6 bg-panel" />
        </>
      )}
    </div>
  );
}
