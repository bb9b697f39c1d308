import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { formatCount } from '@/components/ui/format';
import type { ClusterState } from '@/lib/api/coverage';
import type { CatalogueEntry } from '@/lib/api/features/event-types';
import { EmitterTable } from './emitter-table';

/** Clusters may describe a type differently, so each distinct text is kept. */
export function distinct({ items }: CatalogueEntry, field: 'description' | 'schema'): string[] {
  return [...new Set(items.map((item) => item[field]))].filter(Boolean);
}

interface Props {
  entry: CatalogueEntry;
  notLive: Map<string, ClusterState>;
}

export function EntryDetails({ entry, notLive }: Props): ReactNode {
  const { total, items, clusters, lacking, unknown } = entry;
  const isCutShort = total > items.length;
  const schemas = distinct(entry, 'schema').map((one) => <SchemaLink key={one} schema={one} />);
  const names = (list: string[]) => list.map((name) => <ClusterName key={name} name={name} />);
  return (
    <div className="space-y-3 pt-2 pr-4 pb-4 pl-9.5">
      <dl className="grid grid-cols-[6rem_minmax(0,1fr)] gap-y-1 empty:hidden">
        <Fact title="Description" values={distinct(entry, 'description')} />
        <Fact title="Schema" values={schemas} />
        <Fact title="Emitted in" values={isCutShort ? names(clusters) : []} />
        <Fact title="Missing in" values={names(lacking)} />
        <Fact title="Unknown in" values={names(unknown)} />
      </dl>
      <EmitterTable entry={entry} notLive={notLive} />
      {isCutShort && (
        <p className="text-xs text-muted">
          These are the first {items.length} of {formatCount(total)}. Search or narrow the scope to
          see others.
        </p>
      )}
    </div>
  );
}

function Fact({ title, values }: { title: string; values: ReactNode[] }) {
  if (values.length === 0) return null;
  return (
    <>
      <dt className="text-muted">{title}</dt>
      <dd className="flex flex-wrap gap-x-4 gap-y-1">
        {values.map((value, index) => (
          <div key={index} className="min-w-0 wrap-anywhere">
            {value}
          </div>
        ))}
      </dd>
    </>
  );
}

/** Anyone who may edit a CRD controls this text, so only an HTTP or HTTPS URL becomes a link. */
function SchemaLink({ schema }: { schema: string }): ReactNode {
  if (!/^https?:\/\//i.test(schema) || !URL.canParse(schema)) return schema;
  return (
    <a href={schema} target="_blank" rel="noreferrer" className="link">
      {schema}
      <ExternalLink className="mb-0.5 ml-1 inline size-3!" />
    </a>
  );
}
