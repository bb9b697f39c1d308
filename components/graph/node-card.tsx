import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { HEALTH_LOOKS, HealthBadge } from '@/components/fleet/health';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import type { GraphNode } from '@/lib/api/features/graph';
import type { Health } from '@/lib/api/window';

const HEALTH_BY_PRESENCE: Record<GraphNode['presence'], Health | undefined> = {
  found: undefined,
  missing: { status: 'Missing', message: 'Not found' },
  unread: { status: 'Unknown', message: 'Not read' },
};

interface Props {
  node: GraphNode;
  cluster: string;
  isCurrent?: boolean;
}

export function NodeCard({ node, cluster, isCurrent }: Props): ReactNode {
  const [scope] = useScope();
  const { kind, kindName, name, presence } = node;
  const health = node.isOptional ? null : (HEALTH_BY_PRESENCE[presence] ?? node.health);
  const facts = node.isOptional ? ['optional, and absent'] : node.facts;
  const className = clsx(
    'relative mt-1.5 block h-11 overflow-hidden rounded-md border py-[3px] pr-2.5 pl-3.5',
    isCurrent ? 'border-accent bg-accent-soft' : 'bg-canvas',
    presence !== 'found' && 'border-dashed border-line-strong',
  );
  const content = (
    <>
      <span
        className={clsx(
          'absolute inset-y-0 left-0 w-1',
          health ? HEALTH_LOOKS[health.status].fill : 'bg-line',
        )}
      />
      <span className="flex items-center justify-between gap-3">
        <span title={name} className="truncate font-medium">
          {name}
        </span>
        {health && (
          <span title={health.message} className="max-w-1/2 shrink-0 truncate text-xs">
            <HealthBadge status={health.status} label={health.message || undefined} />
          </span>
        )}
      </span>
      <span title={facts.join('\n')} className="block truncate text-xs text-muted">
        {[kindName, ...facts].join(' · ')}
      </span>
    </>
  );
  if (isCurrent || presence !== 'found') return <div className={className}>{content}</div>;
  return (
    <Link
      href={`${objectHref(kind, { ...node, cluster }, scope)}&tab=graph`}
      prefetch={false}
      className={clsx(className, 'hover:border-line-strong hover:bg-hover')}
    >
      {content}
    </Link>
  );
}
