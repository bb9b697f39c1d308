import { GitCompareArrows, Grid3x3, type LucideIcon, ScrollText } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { compareHref, releasesHref } from '@/components/compare/links';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useScope } from '@/components/fleet/use-scope';
import { logsHref } from '@/components/logs/links';
import { buttonClass } from '@/components/ui/button';
import { ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';
import type { Target } from './use-live-object';

/** Links from one cluster's object to the objects of the same name in the other clusters. */
export function FleetLinks({ target }: { target: Target }): ReactNode {
  const [scope] = useScope();
  const { kind, cluster, namespace, name } = target;
  const hasApiServer = useHasApiServer();
  return (
    <div className="mt-3 flex flex-wrap gap-1.5">
      <ButtonLink icon={GitCompareArrows} href={compareHref(scope, target, cluster)}>
        Compare
      </ButtonLink>
      {ROLLED_OUT_KINDS.includes(kind) && (
        <ButtonLink icon={Grid3x3} href={releasesHref(scope, `${namespace}/${name}`)}>
          Release
        </ButtonLink>
      )}
      {kind !== 'pods' && hasApiServer(cluster) && PODS_AND_WORKLOADS.includes(kind) && (
        <ButtonLink icon={ScrollText} href={logsHref(scope, target)}>
          Logs across clusters
        </ButtonLink>
      )}
    </div>
  );
}

function ButtonLink(props: { icon: LucideIcon; href: string; children: string }) {
  const { icon: Icon, href, children } = props;
  return (
    <Link href={href} prefetch={false} className={buttonClass()}>
      <Icon className="text-muted" />
      {children}
    </Link>
  );
}
