import Link from 'next/link';
import { lazy, type ReactNode, Suspense } from 'react';
import { objectHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { countOf, formatClock } from '@/components/ui/format';
import type { Change } from '@/lib/api/features/changes';
import { textOf } from './change-summary';

const DeletedObject = lazy(() => import('./deleted-object'));

export function ChangeDetails({ change }: { change: Change }): ReactNode {
  const { id, type, kind, fields, moreFields, manager, count, firstAt, late, hasObject } = change;
  const [scope] = useScope();
  return (
    <div className="grid grid-cols-1 gap-2 border-t border-line-soft bg-panel px-4 py-2.5">
      {fields.length > 0 && (
        <dl className="grid gap-1.5 font-mono text-xs">
          {fields.map(({ path, before, after }, index) => (
            <div key={index} className="min-w-0 wrap-anywhere">
              <dt className="text-muted">{path}</dt>
              <dd className="grid max-h-72 gap-px overflow-y-auto pl-3 whitespace-pre-wrap">
                {before !== null && (
                  <del className="text-muted no-underline">− {textOf(before)}</del>
                )}
                {after !== null && (
                  <ins className="no-underline">
                    {type !== 'warning' && '+ '}
                    {textOf(after)}
                  </ins>
                )}
              </dd>
            </div>
          ))}
        </dl>
      )}
      {hasObject && (
        <Suspense>
          <DeletedObject id={id} />
        </Suspense>
      )}
      <p className="text-xs text-muted">
        {moreFields > 0 && `${countOf(moreFields, 'more field')} changed, but were not recorded. `}
        {manager
          ? `By ${manager}. `
          : type !== 'health' && 'Kubernetes does not say who did this. '}
        {count > 1 && `It happened ${count} times since ${formatClock(firstAt)}. `}
        {late &&
          'This happened while the object was not watched. The time shown is when it was detected. '}
        {type !== 'deleted' && (
          <Link href={objectHref(kind, change, scope)} prefetch={false} className="link underline">
            Open the object
          </Link>
        )}
      </p>
    </div>
  );
}
