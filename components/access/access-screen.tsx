'use client';

import { Check, CircleHelp, Clock3, Minus, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { KubectlButton } from '@/components/clusters/kubectl-button';
import { useTopic } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { useScope } from '@/components/fleet/use-scope';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { formatClock } from '@/components/ui/format';
import { ScreenBar } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import { Tag } from '@/components/ui/tag';
import { VirtualLines } from '@/components/ui/virtual-lines';
import type { AccessReport, CredentialInfo, Reach } from '@/lib/api/features/access';
import { useRevokeCredential } from './use-account';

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
        {report ? (
          <Sections report={report} />
        ) : (
          <NoData noun="permissions" cause={failure?.message} />
        )}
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
      <Card title="In each cluster" aside="according to each cluster’s RBAC">
        <ReachTable report={report} />
      </Card>
      <Card title={viewer.isAdmin ? "Everyone's kubeconfigs" : 'Your kubeconfigs'}>
        <CredentialList credentials={credentials} />
      </Card>
    </div>
  );
}

function CredentialList({ credentials }: { credentials: CredentialInfo[] }): ReactNode {
  const { mutate, error } = useRevokeCredential();
  if (credentials.length === 0) {
    return (
      <p className="px-3 py-2 text-muted">
        No kubeconfig is in use. Create one with “Use with kubectl”.
      </p>
    );
  }
  return (
    <>
      <ul className="divide-y divide-line-soft">
        {credentials.map(({ id, user, issuedAt, expiresAt }) => (
          <li key={id} className="flex items-center gap-3 py-1.5 pr-2 pl-3">
            <span className="min-w-0 truncate font-medium">{user}</span>
            <span className="flex-1 text-muted">
              created <Age time={issuedAt} ago />, valid until {formatClock(expiresAt)}
            </span>
            <Button onClick={() => mutate(id)}>Revoke</Button>
          </li>
        ))}
      </ul>
      {error && (
        <p role="alert" className="border-t px-3 py-2 text-bad">
          {error.message}
        </p>
      )}
    </>
  );
}

const NAMESPACES_SHOWN = 6;

const LOOKS = {
  everywhere: { icon: Check, text: 'Everywhere', className: '' },
  nowhere: { icon: Minus, text: 'No', className: 'text-faint' },
  checking: { icon: Clock3, text: 'Checking', className: 'text-muted' },
  unchecked: { icon: CircleHelp, text: 'Cannot be checked', className: 'text-warn' },
};

function ReachTable({ report }: { report: AccessReport }): ReactNode {
  return (
    <div tabIndex={0} className="max-h-[44rem] overflow-auto">
      <table
        aria-label="Permissions"
        aria-rowcount={report.clusters.length + 1}
        className="w-full min-w-5xl table-fixed"
      >
        <thead className="table-head">
          <tr className="*:px-3 *:py-2 *:font-medium">
            <th className="w-[18%]">Cluster</th>
            {report.abilities.map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <VirtualLines as="tbody" items={report.clusters} keyOf={({ name }) => name} lineHeight={53}>
          {({ name, user, groups, reach }, line) => (
            <tr {...line} className="border-t border-line-soft align-top *:px-3 *:py-2">
              <th scope="row" className="text-left font-normal">
                <ClusterName name={name} className="font-medium" />
                <p
                  title={groups.join('\n')}
                  className="line-clamp-3 pl-3.5 text-xs wrap-anywhere text-faint"
                >
                  as {[user, ...groups].join(', ')}
                </p>
              </th>
              {reach.map((one, index) => (
                <td key={index} title={one.message}>
                  <ReachCell reach={one} />
                </td>
              ))}
            </tr>
          )}
        </VirtualLines>
      </table>
    </div>
  );
}

function ReachCell({ reach: { state, namespaces } }: { reach: Reach }) {
  if (state !== 'namespaces') {
    const { icon: Icon, text, className } = LOOKS[state];
    return (
      <span className={`flex items-center gap-1.5 ${className}`}>
        <Icon />
        {text}
      </span>
    );
  }
  const more = namespaces.slice(NAMESPACES_SHOWN);
  return (
    <span className="flex flex-wrap items-center gap-1">
      {namespaces.slice(0, NAMESPACES_SHOWN).map((name) => (
        <Tag key={name}>{name}</Tag>
      ))}
      {more.length > 0 && (
        <span title={more.join(', ')} className="text-xs text-muted">
          +{more.length} more
        </span>
      )}
    </span>
  );
}
