import Link from 'next/link';
import type { ReactNode } from 'react';
import { StateBadge } from '@/components/actions/state-badge';
import { ClusterName } from '@/components/fleet/cluster-name';
import { useKinds } from '@/components/fleet/kinds';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { formatClock } from '@/components/ui/format';
import { Tag } from '@/components/ui/tag';
import type { AuditEntry } from '@/lib/api/features/audit';

const COLUMNS = {
  Time: 'w-33',
  Who: 'w-[9%]',
  Action: 'w-20',
  Cluster: 'w-[11%]',
  Object: 'w-[20%]',
  What: '',
  Outcome: 'w-26',
};

export function AuditTable({ entries }: { entries: AuditEntry[] }): ReactNode {
  return (
    <div tabIndex={0} className="min-h-0 flex-1 overflow-auto">
      <table aria-label="Audit entries" className="w-full table-fixed md:min-w-5xl">
        <thead className="table-head max-md:hidden">
          <tr className="h-8 *:pl-4 *:font-medium">
            {Object.entries(COLUMNS).map(([title, width]) => (
              <th key={title} scope="col" className={width}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <AuditRow key={entry.id} entry={entry} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** On a narrow screen its cells wrap onto several lines, with the object and the outcome first. */
function AuditRow({ entry }: { entry: AuditEntry }): ReactNode {
  const { at, user, via, action, cluster, kind, namespace, name, detail, outcome, message } = entry;
  const [scope] = useScope();
  const kindName = useKinds().find(({ id }) => id === kind)?.kind ?? kind;
  return (
    <tr className="border-b border-line-soft align-top wrap-anywhere max-md:flex max-md:flex-wrap max-md:gap-x-3 max-md:gap-y-0.5 max-md:px-4 max-md:py-2 md:*:py-1.5 md:*:pl-4">
      <td className="text-muted tabular-nums">
        <time dateTime={at} title={at}>
          {formatClock(at)}
        </time>
      </td>
      <td>{user}</td>
      <td>
        <span className="font-medium">{action}</span> {via === 'k8s' && <Tag>/k8s</Tag>}
      </td>
      <td>{cluster ? <ClusterName name={cluster} /> : <span className="text-faint">–</span>}</td>
      <td className="max-md:-order-3 max-md:grow max-md:basis-3/5">
        <span className="text-xs text-faint">{kindName} </span>
        {namespace && <span className="text-muted">{namespace}/</span>}
        {cluster && name ? (
          <Link
            href={objectHref(kind, entry, scope)}
            prefetch={false}
            className="hover:text-accent hover:underline"
          >
            {name}
          </Link>
        ) : (
          name || '*'
        )}
      </td>
      <td className="text-muted max-md:-order-1 max-md:w-full">
        {detail}
        {message && <p className="text-ink">{message}</p>}
      </td>
      <td className="wrap-normal *:whitespace-normal max-md:-order-2">
        <StateBadge state={outcome} />
      </td>
    </tr>
  );
}
