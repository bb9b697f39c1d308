import clsx from 'clsx';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import { kindHref } from '@/components/fleet/links';
import { formatCount } from '@/components/ui/format';
import type { GraphGroup } from '@/lib/api/features/graph';
import { NodeCard } from './node-card';

const FOLDED = 4;

/** An elbow from the parent to the middle of the card, and a line on to the next sibling. */
const BRANCH = clsx(
  'relative flow-root pl-3.5',
  'before:absolute before:top-0 before:left-0 before:h-7 before:w-3.5 before:rounded-bl-md before:border-b before:border-l before:border-line-strong',
  'not-last:after:absolute not-last:after:inset-y-0 not-last:after:left-0 not-last:after:border-l not-last:after:border-line-strong',
);

interface Props {
  groups: GraphGroup[];
  cluster: string;
  /** True if the groups have no parent to draw a connector from. */
  isRoot?: boolean;
}

export function Branches({ groups, cluster, isRoot }: Props): ReactNode {
  if (groups.length === 0) return null;
  return (
    <ul className={clsx(!isRoot && 'ml-3')}>
      {groups.map((group, index) => (
        <Group
          key={`${group.kind}/${index}`}
          group={group}
          cluster={cluster}
          className={isRoot ? '' : BRANCH}
        />
      ))}
    </ul>
  );
}

/** Renders its children beneath their chain of owners, with the topmost owner first. */
export function OwnerChain(props: {
  owners: GraphGroup[];
  cluster: string;
  children: ReactNode;
}): ReactNode {
  const { owners, cluster, children } = props;
  const nodes = owners.flatMap((group) => group.nodes);
  if (nodes.length === 0) return children;
  return (
    <OwnerChain owners={nodes.flatMap((node) => node.groups)} cluster={cluster}>
      {nodes.map((node, index) => (
        <NodeCard key={index} node={node} cluster={cluster} />
      ))}
      <div className={clsx('ml-3', BRANCH)}>{children}</div>
    </OwnerChain>
  );
}

function Group(props: { group: GraphGroup; cluster: string; className: string }) {
  const { group, cluster, className } = props;
  const { kind, kindName, total, unhealthy, nodes, rows } = group;
  const [isOpen, setOpen] = useState(false);
  const canFold = nodes.length > FOLDED + 1;
  const shown = canFold && !isOpen ? nodes.slice(0, FOLDED) : nodes;
  const scope = { cluster: [cluster], namespace: rows?.namespace ? [rows.namespace] : [] };
  return (
    <>
      {shown.map((node) => (
        <li key={`${node.namespace}/${node.name}`} className={className}>
          <NodeCard node={node} cluster={cluster} />
          <Branches groups={node.groups} cluster={cluster} />
        </li>
      ))}
      {(canFold || total === 0 || total > nodes.length) && (
        <li className={className}>
          <div className="mt-3 flex min-h-8 flex-wrap items-center gap-x-3 rounded-md border border-dashed px-3 text-xs text-muted">
            <span className="flex-1">
              {total === 0 ? `No ${kindName} matches` : `${kindName} × ${formatCount(total)}`}
              {unhealthy > 0 && `, ${formatCount(unhealthy)} not healthy`}
            </span>
            {canFold && (
              <button
                type="button"
                aria-expanded={isOpen}
                onClick={() => setOpen(!isOpen)}
                className="link"
              >
                {isOpen ? 'Show fewer' : `Show ${nodes.length - FOLDED} more`}
              </button>
            )}
            {rows && total > 0 && (
              <Link href={kindHref(kind, scope, rows.q)} prefetch={false} className="link">
                Open as a table
              </Link>
            )}
          </div>
        </li>
      )}
    </>
  );
}
