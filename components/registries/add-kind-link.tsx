import Link from 'next/link';
import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { AdminOnly } from '@/components/fleet/admin-only';
import { useScope } from '@/components/fleet/use-scope';
import { buttonClass } from '@/components/ui/button';
import { type ClusterCoverage, unselectedKindsOf } from '@/lib/api/coverage';
import { addKindHref } from './use-registry-url';

/** Links to a new registry for the kinds that a view lacks. Renders nothing if it lacks none. */
export function AddKindLink({ clusters }: { clusters: ClusterCoverage[] }): ReactNode {
  const [{ namespace }] = useScope();
  const fleetSize = useFleet()?.items.length;
  const lacking = clusters.filter(({ unselectedKinds }) => unselectedKinds);
  if (lacking.length === 0) return null;
  const names = [...new Set(lacking.map(({ name }) => name))];
  const cluster = names.length === fleetSize ? [] : names;
  const href = addKindHref(unselectedKindsOf(lacking), { cluster, namespace });
  return (
    <AdminOnly>
      <Link href={href} prefetch={false} className={buttonClass()}>
        Add to the cache
      </Link>
    </AdminOnly>
  );
}
