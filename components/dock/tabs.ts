import { Cable, Folder, ListChecks, SquareTerminal, type LucideIcon } from 'lucide-react';
import type { ExecPreviewRequest } from '@/lib/api/features/exec';
import type { PodTarget, TerminalRequest } from '@/lib/api/features/terminals';

export interface TerminalTab {
  type: 'terminal';
  target: PodTarget;
  mode: TerminalRequest['mode'];
  /** Unless given, the default container. */
  container?: string;
  /** Tells a second terminal in the same container from the first. */
  copy?: string;
}

export interface FilesTab {
  type: 'files';
  target: PodTarget;
  container?: string;
}

export interface CommandTab {
  type: 'command';
  title: string;
  pods: ExecPreviewRequest;
}

/** There is only one. With a target, it offers to forward one of its ports. */
export interface ForwardsTab {
  type: 'forwards';
  target?: PodTarget;
}

export type Tab = TerminalTab | FilesTab | CommandTab | ForwardsTab;

export interface TabProps<Shown extends Tab> {
  tab: Shown;
  /** Rises each time the user asks for this tab, and it should then take the focus. */
  visits: number;
  isShown: boolean;
}

/** Asking again for a tab that is open shows it, so a double click opens one. */
export function tabKey(tab: Tab): string {
  return tab.type === 'forwards' ? tab.type : JSON.stringify(tab);
}

const MODE_TITLES = { shell: '', attach: 'Attach: ', debug: 'Debug: ' };

export function lookOf(tab: Tab): { icon: LucideIcon; title: string; cluster?: string } {
  switch (tab.type) {
    case 'terminal': {
      const { name, cluster } = tab.target;
      return { icon: SquareTerminal, title: MODE_TITLES[tab.mode] + name, cluster };
    }
    case 'files':
      return { icon: Folder, title: `Files: ${tab.target.name}`, cluster: tab.target.cluster };
    case 'command':
      return { icon: ListChecks, title: `Run: ${tab.title}` };
    case 'forwards':
      return { icon: Cable, title: 'Port-forwards' };
  }
}
