import { useRouter } from 'next/navigation';
import { urlOf } from '@/components/data/http';
import { kindPath } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { useStrokes } from '@/components/ui/use-hotkeys';
import { ADMIN_PAGES, FLEET_PAGES, type Page, usePages } from './pages';

type Destination = Pick<Page, 'title' | 'path' | 'stroke'>;

const TABLES: Destination[] = [
  { title: 'Pods', path: kindPath('pods'), stroke: 'g p' },
  { title: 'Deployments', path: kindPath('deployments.apps'), stroke: 'g d' },
  { title: 'Nodes', path: kindPath('nodes'), stroke: 'g n' },
];

export function useDestinations(): Destination[] {
  return [...usePages(FLEET_PAGES), ...TABLES, ...usePages(ADMIN_PAGES)];
}

/** Binds the `g` shortcuts. They keep the scope, as the sidebar's links do. */
export function useGoToKeys(): void {
  const router = useRouter();
  const [scope] = useScope();
  const destinations = useDestinations();
  useStrokes((pressed) => {
    const wanted = destinations.find(({ stroke }) => stroke === pressed);
    return wanted ? router.push(urlOf(wanted.path, { ...scope })) : false;
  });
}
