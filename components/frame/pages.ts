import { Braces, Database, type LucideIcon, Network } from 'lucide-react';

interface Page {
  title: string;
  path: string;
  icon: LucideIcon;
}

/** The rail and the palette both list these. */
export const ADMIN_PAGES: Page[] = [
  { title: 'Clusters', path: '/clusters', icon: Network },
  { title: 'Interpreters', path: '/interpreters', icon: Braces },
  { title: 'Cache', path: '/cache', icon: Database },
];
