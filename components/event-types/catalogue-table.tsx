import clsx from 'clsx';
import type { ReactNode } from 'react';
import { notLiveClusters } from '@/components/fleet/lapses';
import { useExpanded } from '@/components/ui/use-unfolded';
import type { EventCatalogue } from '@/lib/api/features/event-types';
import { EntryLines } from './entry-lines';

export function CatalogueTable(props: { catalogue: EventCatalogue; live: boolean }): ReactNode {
  const { entries, coverage } = props.catalogue;
  const [open, toggle] = useExpanded();
  const notLive = notLiveClusters(coverage);
  return (
    <table
      aria-label="Event types"
      className={clsx('w-full min-w-3xl table-fixed', !props.live && 'hatched')}
    >
      <thead className="table-head">
        <tr className="h-8 whitespace-nowrap *:px-3 *:font-medium">
          <th className="w-[32%] pl-4! xl:w-[27%]">Type</th>
          <th>Description</th>
          <th className="w-18 text-right">Emitters</th>
          <th className="w-36 xl:w-52">Clusters</th>
          <th className="w-[18%] xl:w-[15%]">Lacking in</th>
        </tr>
      </thead>
      {entries.map((entry) => (
        <EntryLines
          key={entry.type}
          entry={entry}
          notLive={notLive}
          open={open.includes(entry.type)}
          onToggle={() => toggle(entry.type)}
        />
      ))}
    </table>
  );
}
