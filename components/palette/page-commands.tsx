import type { LucideIcon } from 'lucide-react';
import { createContext, type ReactNode, use, useEffect, useState } from 'react';
import type { HealthStatus } from '@/lib/api/window';

export interface PaletteCommand {
  id: string;
  title: string;
  icon?: LucideIcon;
  /** Shown as this cluster's colour mark in place of an icon. */
  cluster?: string;
  health?: HealthStatus;
  /** The state of its cluster, if what is shown no longer follows it. */
  staleness?: string;
  detail?: string;
  shortcut?: string;
  /** Other words that find it, in lower case. */
  names?: string[];
  run: () => void;
}

const Registry = createContext(new Set<PaletteCommand[]>());

export function PageCommandsProvider({ children }: { children: ReactNode }): ReactNode {
  const [registry] = useState(() => new Set<PaletteCommand[]>());
  return <Registry value={registry}>{children}</Registry>;
}

/** Offers these in the palette for as long as the caller is mounted. */
export function useOfferCommands(commands: PaletteCommand[]): void {
  const registry = use(Registry);
  useEffect(() => {
    registry.add(commands);
    return () => void registry.delete(commands);
  }, [registry, commands]);
}

/** What the page offers at this moment. A change does not cause a render. */
export function usePageCommands(): PaletteCommand[] {
  return [...use(Registry)].flat();
}
