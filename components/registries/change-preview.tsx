import clsx from 'clsx';
import { Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { countOf, formatCount } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import type { CacheChange } from '@/lib/api/features/registries';
import { Names } from './names';
import type { PreviewState } from './use-registry-calls';

interface Props extends PreviewState {
  /** A control that is shown if the change would stop the default kinds from being cached. */
  keepDefaults?: ReactNode;
}

/** Shows what would start and stop being cached. */
export function ChangePreview({ preview, isCurrent, keepDefaults }: Props): ReactNode {
  if (!preview) return <p className="p-4 text-muted">Working out what would change…</p>;
  const { defaults, starts, stops, notes } = preview;
  return (
    <div aria-busy={!isCurrent}>
      {defaults === 'end' && (
        <Notice icon={TriangleAlert} tone="warn">
          <div className="flex flex-col items-start gap-2 py-1.5">
            <p>
              <strong className="font-semibold">
                The first registry replaces the default kinds.
              </strong>{' '}
              Only what registries select is then cached, and opening another kind no longer caches
              it.
            </p>
            {keepDefaults}
          </div>
        </Notice>
      )}
      {defaults === 'return' && (
        <Notice icon={Info}>
          <strong className="font-semibold">The default kinds are cached again,</strong> as no
          registry is left.
        </Notice>
      )}
      {notes.map((note) => (
        <Notice key={note} icon={Info}>
          {note}
        </Notice>
      ))}
      {starts.length + stops.length === 0 && (
        <p className="p-4 text-muted">Nothing starts or stops being cached.</p>
      )}
      <Changes title="Starts being cached" changes={starts} />
      <Changes title="Stops being cached" changes={stops} isCounted />
    </div>
  );
}

function Changes(props: { title: string; changes: CacheChange[]; isCounted?: boolean }) {
  const { title, changes, isCounted = false } = props;
  if (changes.length === 0) return null;
  const kinds = new Set(changes.map(({ kind }) => kind)).size;
  const objects = changes.reduce((sum, change) => sum + change.objects, 0);
  return (
    <table aria-label={title} className="mb-2 w-full table-fixed">
      <caption className="px-4 pt-3 pb-1 text-left">
        <span className="font-semibold">{title}</span>{' '}
        <span className="text-muted">
          {countOf(kinds, 'kind')}
          {isCounted && `, ${countOf(objects, 'object')}`}
        </span>
      </caption>
      <thead className="text-left text-xs text-muted">
        <tr className="h-7 border-b *:pl-4 *:font-medium">
          <th className="w-[36%]">Kind</th>
          <th>Clusters</th>
          <th className="w-[22%]">Namespaces</th>
          <th className={clsx('w-20 pr-4 text-right', !isCounted && 'invisible')}>Objects</th>
        </tr>
      </thead>
      <tbody>
        {changes.map(({ kind, clusters, namespaces, except, objects: count }) => (
          <tr
            key={`${kind} ${clusters[0]}`}
            className="border-b border-line-soft align-top *:py-1.5 *:pl-4"
          >
            <th scope="row" title={kind} className="truncate text-left font-medium">
              {kind}
            </th>
            <td>
              <Names names={clusters} most={clusters.length > 2 ? 1 : 2} />
            </td>
            <td>
              {namespaces.length === 0 && (except.length > 0 ? 'all but ' : 'all')}
              <Names names={[...namespaces, ...except]} />
            </td>
            <td className="pr-4 text-right tabular-nums">{isCounted && formatCount(count)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
