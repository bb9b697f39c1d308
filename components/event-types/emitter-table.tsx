import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { StateBadge } from '@/components/fleet/cluster-state';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import type { ClusterState } from '@/lib/api/coverage';
import type { CatalogueEntry } from '@/lib/api/features/event-types';
import type { ObjectIdentity } from '@/lib/kube/reference';

interface Props {
  entry: CatalogueEntry;
  notLive: Map<string, ClusterState>;
}

export function EmitterTable({ entry, notLive }: Props): ReactNode {
  return (
    <div className="overflow-hidden rounded-lg border">
      <table aria-label={`Emitters of ${entry.type}`} className="w-full table-fixed">
        <thead className="bg-panel text-left text-xs text-muted">
          <tr className="h-7 *:px-3 *:font-medium">
            <th className="w-[22%] xl:w-[18%]">Cluster</th>
            <th className="w-[27%] xl:w-[25%]">Emitter</th>
            <th className="w-[25%] xl:w-[22%]">Sink</th>
            <th>Source attribute</th>
          </tr>
        </thead>
        <tbody>
          {entry.items.map(({ cluster, namespace, name, source, emitter, sink }) => {
            const notLiveState = notLive.get(cluster);
            return (
              <tr
                key={JSON.stringify([cluster, namespace, name])}
                className={clsx(
                  'border-t border-line-soft align-top *:px-3 *:py-1.5',
                  notLiveState && 'hatched text-muted',
                )}
              >
                <td>
                  <div className="flex flex-wrap items-center gap-x-2">
                    <ClusterName name={cluster} />
                    {notLiveState && <StateBadge state={notLiveState} />}
                  </div>
                </td>
                <ObjectCell {...emitter} cluster={cluster} namespace={namespace} />
                <ObjectCell {...sink} cluster={cluster} />
                <td className="wrap-anywhere text-muted">{source || '–'}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function ObjectCell({ id, kind, ...object }: ObjectIdentity & { id: string | null; kind: string }) {
  const [scope] = useScope();
  const path = object.namespace ? `${object.namespace}/${object.name}` : object.name;
  return (
    <td>
      <div className="flex flex-wrap items-baseline gap-x-2 wrap-anywhere">
        {id === null ? (
          path
        ) : (
          <Link href={objectHref(id, object, scope)} prefetch={false} className="link">
            {path}
          </Link>
        )}
        <span className="text-xs text-faint">
          {kind}
          {id === null && ', which the cluster does not serve'}
        </span>
      </div>
    </td>
  );
}
