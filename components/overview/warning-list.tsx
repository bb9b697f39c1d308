import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { Card } from '@/components/ui/card';
import { countOf } from '@/components/ui/format';
import type { Overview } from '@/lib/api/features/overview';
import { RowsLink } from './rows-link';

export function WarningList({
  overview: { warnings, coverage },
}: {
  overview: Overview;
}): ReactNode {
  const all = (
    <RowsLink rows={{ kind: 'events', q: 'type:Warning' }} className="text-accent">
      All warnings
    </RowsLink>
  );
  return (
    <Card title="Recent warnings" aside={all}>
      {warnings.length === 0 && (
        <p className="px-3 py-3 text-muted">
          None in the last hour{coverage.complete ? '' : ', in the data that could be read'}.
        </p>
      )}
      <ul className="divide-y divide-line-soft">
        {warnings.map((warning) => (
          <li key={warning.q}>
            <RowsLink rows={warning} className="block px-3 py-1.5 no-underline! hover:bg-hover">
              <span className="flex items-baseline gap-2">
                <span className="truncate font-medium">{warning.reason}</span>
                <span className="flex-1 truncate text-xs text-muted">
                  {countOf(warning.count, 'event')} in {warning.namespace}
                </span>
                <span className="text-xs text-muted">
                  <Age time={warning.lastSeen} ago />
                </span>
              </span>
              <span
                title={`${warning.object}: ${warning.message}`}
                className="block truncate text-xs text-muted"
              >
                {warning.message}
              </span>
            </RowsLink>
          </li>
        ))}
      </ul>
    </Card>
  );
}
