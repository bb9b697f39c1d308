import { ChevronsDown } from 'lucide-react';
import { usePathname } from 'next/navigation';
import { useEffect, useRef, type ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { useFleet } from '@/components/data/use-stream';
import { useKinds } from '@/components/fleet/kinds';
import { useScope } from '@/components/fleet/use-scope';
import { Logo } from '@/components/ui/logo';
import { SidebarViews } from '@/components/views/sidebar-views';
import { ADMIN_PAGES, FLEET_PAGES, type Page, usePages } from './pages';
import { SidebarKinds } from './sidebar-kinds';
import { SidebarHeading, SidebarLink } from './sidebar-link';
import { useCurrentKind } from './use-current-kind';

export function Sidebar({ className }: { className: string }): ReactNode {
  const viewer = useFleet()?.viewer;
  return (
    <nav aria-label="Main" className={`flex shrink-0 flex-col border-r bg-panel ${className}`}>
      <div className="flex h-11 shrink-0 items-center gap-2 px-3.5 text-[14px] font-semibold">
        <Logo className="size-5" />
        Fleetglass
      </div>
      <SidebarScroller>
        <PageLinks pages={FLEET_PAGES} />
        <SidebarViews />
        <SidebarKinds />
      </SidebarScroller>
      <div className="border-t px-2 pb-2">
        <SidebarHeading>{viewer?.isAdmin ? 'Admin' : 'System'}</SidebarHeading>
        <PageLinks pages={ADMIN_PAGES} />
      </div>
    </nav>
  );
}

function PageLinks({ pages }: { pages: Page[] }) {
  const [scope] = useScope();
  const pathname = usePathname();
  return (
    <ul>
      {usePages(pages).map(({ path, title, icon, stroke }) => (
        <SidebarLink
          key={path}
          href={urlOf(path, { ...scope })}
          current={`${pathname}/`.startsWith(`${path}/`)}
          title={title}
          icon={icon}
          hint={`${title} (${stroke})`}
        />
      ))}
    </ul>
  );
}

/**
 * The scrolling part of the sidebar. It hints that there is more below, and scrolls the current
 * kind into view.
 */
function SidebarScroller({ children }: { children: ReactNode }): ReactNode {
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
          {/* Hides the scroll hint once the end of the list is in view. */}
          <div className="relative -mt-6 h-6 bg-panel" />
        </>
      )}
    </div>
  );
}
