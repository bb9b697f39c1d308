import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { notLiveClusters } from '@/components/fleet/coverage';
import { HealthIcon } from '@/components/fleet/health';
import { useKinds } from '@/components/fleet/kinds';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import type { SearchAnswer } from '@/lib/api/features/search';

export function ResultTable({
  answer,
  labelKeys,
}: {
  answer: SearchAnswer;
  labelKeys: string[];
}): ReactNode {
  const [scope] = useScope();
  const kinds = new Map(useKinds().map(({ id, kind }) => [id, kind]));
  const notLive = notLiveClusters(answer.coverage);
  return (
    <table
      aria-label="Matches"
      style={{ minWidth: `${60 + labelKeys.length * 8}rem` }}
      className="w-full table-fixed"
    >
      <thead className="table-head">
        <tr className="h-8 *:truncate *:px-2 sm:*:px-3 *:font-medium">
          <th className="w-[42vw] pl-4! sm:w-[24%]">Name</th>
          <th className="w-[25vw] sm:w-32">Kind</th>
          <th className="w-[33vw] sm:w-36">Cluster</th>
          <th className="w-32">Namespace</th>
          <th className="w-[15%]">Workload</th>
          {labelKeys.map((key) => (
            <th key={key} title={key} className="w-32">
              {key}
            </th>
          ))}
          <th>Matched</th>
        </tr>
      </thead>
      <tbody className="divide-y divide-line-soft">
        {answer.items.map((item) => {
          const { cluster, kind, namespace, name, health, workload, labels } = item;
          const matches = item.matches.filter(({ field }) => field !== 'name');
          return (
            <tr
              key={JSON.stringify([cluster, kind, namespace, name])}
              className={clsx(
                'h-8 hover:bg-hover *:truncate *:px-2 sm:*:px-3',
                notLive.has(cluster) && 'not-current hatched',
              )}
            >
              <td className="pl-4!">
                <Link
                  href={objectHref(kind, item, scope)}
                  prefetch={false}
                  title={name}
                  className="flex items-center gap-2 font-medium hover:underline"
                >
                  <span
                    title={health ? `${health.status}: ${health.message}` : undefined}
                    className="w-3.5 shrink-0"
                  >
                    {health && <HealthIcon status={health.status} />}
                  </span>
                  <span className="truncate">{name}</span>
                </Link>
              </td>
              <td title={kind} className="text-muted">
                {kinds.get(kind) ?? kind}
              </td>
              <td>
                <span className="flex gap-2">
                  <ClusterName name={cluster} />
                  {notLive.has(cluster) && (
                    <span className="text-xs leading-5">{notLive.get(cluster)}</span>
                  )}
                </span>
              </td>
              <td>{namespace}</td>
              <td title={workload ?? ''} className="text-muted">
                {workload}
              </td>
              {labelKeys.map((key) => (
                <td key={key}>{labels[key]}</td>
              ))}
              <td title={matches.map(({ value }) => value).join(' ')}>
                {matches.length === 0 && item.matches.length > 0 && (
                  <span className="text-xs text-faint">name</span>
                )}
                {matches.map(({ field, value }, index) => (
                  <span key={index} className="mr-3">
                    <span className="text-xs text-faint">{field} </span>
                    {value}
                  </span>
                ))}
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
