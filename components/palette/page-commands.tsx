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
  /** The state of the object's cluster, if that is not live. */
  staleness?: string;
  detail?: string;
  shortcut?: string;
  /** Other search terms for the command, in lower case. */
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

/** Returns the commands that the page offers now. A change does not cause a render. */
export function usePageCommands(): PaletteCommand[] {
  return [...use(Registry)].flat();
}
