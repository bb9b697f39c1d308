import { ArrowRight } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { HealthBadge } from '@/components/fleet/health';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { rowKey } from '@/components/table/rows';
import { Button } from '@/components/ui/button';
import type { PreviewRow } from '@/lib/api/features/interpreters';
import type { Health } from '@/lib/api/window';

interface Props {
  rows: PreviewRow[];
  /** Puts the object on the workbench. */
  onTry: (row: PreviewRow) => void;
}

export function PreviewRows({ rows, onTry }: Props): ReactNode {
  const [scope] = useScope();
  return (
    <ul className="max-h-60 divide-y divide-line-soft overflow-auto border-t">
      {rows.map((row) => (
        <li
          key={`${row.kind} ${rowKey(row)}`}
          className="flex min-h-8 items-center gap-x-3 pr-1 pl-3 max-md:flex-wrap max-md:py-1"
        >
          <span className="flex min-w-0 items-baseline gap-2 max-md:w-full md:flex-1">
            <Link
              href={objectHref(row.kind, row, scope)}
              prefetch={false}
              title={row.kind}
              className="link max-w-full shrink-0 truncate"
            >
              {row.name}
            </Link>
            <span title={row.after?.message} className="truncate text-xs text-faint">
              {row.after?.message}
            </span>
          </span>
          <ClusterName name={row.cluster} className="w-28 text-muted max-md:w-2/5" />
          <span className="w-24 truncate text-muted max-md:w-1/2">{row.namespace}</span>
          <Status health={row.before} />
          <ArrowRight role="img" aria-label="becomes" className="text-faint" />
          <Status health={row.after} />
          <Button
            variant="ghost"
            aria-label={`Try ${row.name}`}
            title="Try the script on this object"
            onClick={() => onTry(row)}
          >
            Try
          </Button>
        </li>
      ))}
    </ul>
  );
}

function Status({ health }: { health: Health | null }) {
  return (
    <span className="w-24 shrink-0 text-faint">
      {health ? <HealthBadge status={health.status} /> : 'No health'}
    </span>
  );
}
