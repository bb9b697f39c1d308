import Link from 'next/link';
import type { ReactNode } from 'react';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import type { ObjectRequest } from '@/lib/api/parameters';

/** Opens the object in the page above the dock. */
export function ObjectLink({ target }: { target: ObjectRequest }): ReactNode {
  const [scope] = useScope();
  return (
    <Link
      href={objectHref(target.kind, target, scope)}
      prefetch={false}
      className="min-w-0 truncate underline-offset-2 hover:underline"
    >
      {target.namespace && <span className="text-muted">{target.namespace}/</span>}
      {target.name}
    </Link>
  );
}
