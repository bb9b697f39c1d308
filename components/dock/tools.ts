import {
  Bug,
  Cable,
  Folder,
  ListChecks,
  Plug,
  SquareTerminal,
  type LucideIcon,
} from 'lucide-react';
import { useFleetValue } from '@/components/data/use-stream';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { KEYS } from '@/components/hooks/keys';
import type { KeyName } from '@/components/hooks/use-hotkeys';
import type { PodTarget } from '@/lib/api/features/terminals';
import { KINDS_WITH_TEMPLATE } from '@/lib/kube/workloads';
import type { Tab } from './tabs';

/** One way to reach into an object, which opens a tab of the dock. */
export interface Tool {
  title: string;
  icon: LucideIcon;
  key?: KeyName;
  kinds: string[];
  tabOf(target: PodTarget): Tab;
}

/** The kinds that are, or stand for, pods with containers to reach. */
export const KINDS_WITH_PODS = ['pods', ...KINDS_WITH_TEMPLATE];

/** Menus list them in this order. */
const TOOLS: Tool[] = [
  {
    title: 'Shell',
    icon: SquareTerminal,
    key: 'shell',
    kinds: [...KINDS_WITH_PODS, 'nodes'],
    tabOf: (target) => ({ type: 'terminal', target, mode: 'shell' }),
  },
  {
    title: 'Run a command',
    icon: ListChecks,
    key: 'command',
    kinds: KINDS_WITH_PODS,
    tabOf: (target) => ({ type: 'command', title: target.name, pods: { targets: [target] } }),
  },
  {
    title: 'Files',
    icon: Folder,
    key: 'files',
    kinds: KINDS_WITH_PODS,
    tabOf: (target) => ({ type: 'files', target }),
  },
  {
    title: 'Port-forward',
    icon: Cable,
    key: 'forward',
    kinds: [...KINDS_WITH_PODS, 'services'],
    tabOf: (target) => ({ type: 'forwards', target }),
  },
  {
    title: 'Attach',
    icon: Plug,
    kinds: KINDS_WITH_PODS,
    tabOf: (target) => ({ type: 'terminal', target, mode: 'attach' }),
  },
  {
    title: 'Debug container',
    icon: Bug,
    kinds: ['pods'],
    tabOf: (target) => ({ type: 'terminal', target, mode: 'debug' }),
  },
];

export function shortcutOf({ key }: Tool): string | undefined {
  return key && KEYS[key].strokes[0];
}

/** Returns what may be offered for an object of the kind in a cluster. With `--read-only` that is nothing. */
export function useTools(kind: string): (cluster: string) => Tool[] {
  const canWrite = useFleetValue(({ readOnly }) => !readOnly);
  const hasApiServer = useHasApiServer();
  return (cluster) =>
    canWrite && hasApiServer(cluster) ? TOOLS.filter(({ kinds }) => kinds.includes(kind)) : [];
}
