import { useRouter } from 'next/navigation';
import { urlOf } from '@/components/data/http';
import { kindPath } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { useHotkeys, useStrokes } from '@/components/hooks/use-hotkeys';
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

const LINES = 'main :is(tbody > tr, li)';
const CONTROL = 'a[href], button:enabled';

/** Moves the focus to the first control of another line. A resource table has its own cursor. */
export function moveFrom(target: Element, step: number): boolean {
  if (document.querySelector('[role=grid]')) return false;
  const controlOf = (line: Element | null | undefined) => line?.querySelector<HTMLElement>(CONTROL);
  const controls = [...new Set([...document.querySelectorAll(LINES)].map(controlOf))].filter(
    (control) => control?.checkVisibility(),
  );
  const next = controls[controls.indexOf(controlOf(target.closest(LINES))) + step];
  next?.focus();
  return next !== undefined;
}

/** Lets `j` and `k` walk the lines of any page, which Tab would do one control at a time. */
export function useLineKeys(): void {
  useHotkeys({
    next: (_, target) => moveFrom(target, 1),
    previous: (_, target) => moveFrom(target, -1),
  });
}
