import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { urlOf } from '@/components/data/http';
import { useFleet } from '@/components/data/use-stream';
import { useScope } from '@/components/fleet/use-scope';
import { Logo } from '@/components/ui/logo';
import { SidebarViews } from '@/components/views/rail-views';
import { ADMIN_PAGES, FLEET_PAGES, type Page, usePages } from './pages';
import { SidebarKinds } from './rail-kinds';
import { SidebarHeading, SidebarLink } from './rail-link';
import { SidebarScroller } from './rail-scroller';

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
