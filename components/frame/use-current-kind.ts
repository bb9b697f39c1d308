import { useParams } from 'next/navigation';
import { findKind, useKinds } from '@/components/fleet/kinds';
import type { KindInfo } from '@/lib/api/features/fleet';

/** The kind that the page lists, by whichever name the address gives it. */
export function useCurrentKind(): KindInfo | undefined {
  const { kind } = useParams<{ kind?: string }>();
  const kinds = useKinds();
  return kind === undefined ? undefined : findKind(kinds, kind);
}
