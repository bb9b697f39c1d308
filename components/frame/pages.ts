import {
  Braces,
  ClipboardList,
  Compass,
  Database,
  FileUp,
  GitCompareArrows,
  History,
  LayoutDashboard,
  Search,
  ShieldCheck,
  type LucideIcon,
  Network,
  RadioTower,
  ScrollText,
  Workflow,
} from 'lucide-react';
import { useFleet } from '@/components/data/use-stream';
import type { Viewer } from '@/lib/api/features/access';
import type { ClusterInfo } from '@/lib/api/features/fleet';

export interface Page {
  title: string;
  path: string;
  /** The keyboard shortcut that opens the page. */
  stroke: string;
  /** Other words by which the palette finds it. */
  names?: string[];
  icon: LucideIcon;
  /** Whether to offer the page to this user. The default is true. */
  isFor?: (viewer: Viewer, clusters: ClusterInfo[], isReadOnly: boolean) => boolean;
}

function isAllFromEtcd(clusters: ClusterInfo[]): boolean {
  return clusters.length > 0 && clusters.every(({ fromEtcd }) => fromEtcd);
}

/** The sidebar and the palette both list these pages and `ADMIN_PAGES`. */
export const FLEET_PAGES: Page[] = [
  {
    title: 'Overview',
    path: '/',
    stroke: 'g o',
    names: ['broken', 'problems', 'upgrade', 'drain'],
    icon: LayoutDashboard,
  },
  { title: 'Search', path: '/search', stroke: 'g s', icon: Search },
  {
    title: 'Explore',
    path: '/explore',
    stroke: 'g x',
    names: ['questions', 'privileged', 'limits', 'requests', 'usage', 'examples'],
    icon: Compass,
  },
  {
    title: 'Changes',
    path: '/changes',
    stroke: 'g c',
    names: ['history', 'timeline'],
    icon: History,
  },
  {
    title: 'Compare',
    path: '/compare',
    stroke: 'g r',
    names: ['releases', 'rollout', 'drift', 'diff'],
    icon: GitCompareArrows,
  },
  {
    title: 'Apply',
    path: '/apply',
    stroke: 'g w',
    names: ['create', 'manifest', 'yaml', 'deploy', 'write'],
    icon: FileUp,
    isFor: (_, clusters, isReadOnly) => !isReadOnly && !isAllFromEtcd(clusters),
  },
  {
    title: 'Logs',
    path: '/logs',
    stroke: 'g l',
    icon: ScrollText,
    isFor: (_, clusters) => !isAllFromEtcd(clusters),
  },
  { title: 'Event types', path: '/event-types', stroke: 'g e', icon: RadioTower },
];

export const ADMIN_PAGES: Page[] = [
  { title: 'Clusters', path: '/clusters', stroke: 'g f', icon: Network },
  {
    title: 'Interpreters',
    path: '/interpreters',
    stroke: 'g i',
    names: ['rules', 'health scripts', 'lua'],
    icon: Braces,
  },
  { title: 'Controllers', path: '/controllers', stroke: 'g t', icon: Workflow },
  {
    title: 'Cache',
    path: '/cache',
    stroke: 'g m',
    names: ['memory', 'registries'],
    icon: Database,
    isFor: ({ isAdmin }) => isAdmin,
  },
  { title: 'Audit log', path: '/audit', stroke: 'g a', icon: ClipboardList },
  {
    title: 'My access',
    path: '/access',
    stroke: 'g y',
    icon: ShieldCheck,
    isFor: ({ auth }) => auth !== 'token',
  },
];

/** Until the server has identified the user, only the pages that everyone gets are offered. */
const NOT_YET_KNOWN: Viewer = { name: '', isAdmin: false, auth: 'token', canSignOut: false };

export function usePages(pages: Page[]): Page[] {
  const fleet = useFleet();
  const viewer = fleet?.viewer ?? NOT_YET_KNOWN;
  const clusters = fleet?.items ?? [];
  return pages.filter(({ isFor }) => !isFor || isFor(viewer, clusters, fleet?.readOnly ?? false));
}
