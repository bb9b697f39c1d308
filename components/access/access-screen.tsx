'use client';

import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { KubectlButton } from '@/components/clusters/kubectl-button';
import { useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { useScope } from '@/components/fleet/use-scope';
import { Card } from '@/components/ui/card';
import { NoData } from '@/components/ui/no-feed';
import { ScreenBar } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import { Tag } from '@/components/ui/tag';
import type { AccessReport } from '@/lib/api/features/access';
import { CredentialList } from './credential-list';
import { ReachTable } from './reach-table';

export function AccessScreen(): ReactNode {
  const [scope] = useScope();
  const { value: report, failure } = useTopic('access', scope);
  return (
    <>
      <ScreenBar title="My access">
        <span className="flex-1" />
        <KubectlButton />
      </ScreenBar>
      <LiveBody coverage={undefined}>
        {report ? <Sections report={report} /> : <NoData noun="rights" cause={failure?.message} />}
      </LiveBody>
    </>
  );
}

function Sections({ report }: { report: AccessReport }) {
  const { viewer, groups, credentials } = report;
  if (viewer.auth === 'token') {
    return (
      <StateMessage icon={ShieldCheck} title="You have the permissions of the kubeconfig">
        With --auth oidc or --auth proxy, each user has their own.
      </StateMessage>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-4 p-4">
      <div className="flex flex-wrap items-center gap-1.5 text-muted">
        <strong className="text-base font-semibold wrap-anywhere text-ink">{viewer.name}</strong>
        {viewer.isAdmin && 'is an admin of Fleetglass, and'}
        {groups.length > 0 ? ' is in' : ' is in no group'}
        {groups.map((group) => (
          <Tag key={group}>{group}</Tag>
        ))}
      </div>
      <Card title="In each cluster" aside="as its own RBAC decides">
        <ReachTable report={report} />
      </Card>
      <Card title={viewer.isAdmin ? "Everyone's kubeconfigs" : 'Your kubeconfigs'}>
        <CredentialList credentials={credentials} />
      </Card>
    </div>
  );
}
