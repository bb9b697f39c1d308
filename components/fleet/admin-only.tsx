import type { ReactNode } from 'react';
import { useFleetValue } from '@/components/data/use-stream';

export function useIsAdmin(): boolean {
  return useFleetValue(({ viewer }) => viewer.isAdmin) === true;
}

/** Hides a control that the server would refuse. */
export function AdminOnly({ children }: { children: ReactNode }): ReactNode {
  return useIsAdmin() && children;
}
