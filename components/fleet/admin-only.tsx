import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';

export function useIsAdmin(): boolean {
  return useFleet()?.viewer.isAdmin === true;
}

/** Hides a control that the server would refuse. */
export function AdminOnly({ children }: { children: ReactNode }): ReactNode {
  return useIsAdmin() && children;
}
