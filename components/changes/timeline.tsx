import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useKinds } from '@/components/fleet/kinds';
import { useExpanded } from '@/components/hooks/use-expanded';
import { countOf, formatSpan } from '@/components/ui/format';
import type { ChangeList, Gap } from '@/lib/api/features/changes';
import { groupAlike } from './alike';
import { ChangeLine } from './change-line';

interface Props {
  list: ChangeList;
  isFirstPage: boolean;
  isLastPage: boolean;
  /** True in the drawer, where the cluster and the namespace are left out. */
  isNarrow?: boolean;
}

/** Lists changes and gaps together, newest first. A gap is placed at the time when it ended. */
export function Timeline({
  list: { items, gaps },
  isFirstPage,
  isLastPage,
  isNarrow,
}: Props): ReactNode {
  const [open, toggle] = useExpanded();
  const newest = items[0]?.at ?? '';
  const oldest = items.at(-1)?.at ?? '';
  const lines = [
    ...groupAlike(items).map(({ change, alike }) => {
      // The key is the oldest entry's id, so that the group stays expanded as new entries arrive.
      const key = `${(alike.at(-1) ?? change).id}`;
      const node = (
        <ChangeLine
          key={key}
          change={change}
          alike={alike}
          isNarrow={isNarrow}
          open={open.includes(key)}
          onToggle={() => toggle(key)}
        />
      );
      return { at: change.at, node };
    }),
    ...gaps
      .map((gap, index) => ({
        at: gap.to ?? '9999',
        node: <GapLine key={`gap ${index}`} gap={gap} />,
      }))
      .filter(({ at }) => (isFirstPage || at <= newest) && (isLastPage || at >= oldest)),
  ];
  return (
    <ol
      aria-label="Changes"
      className="shrink-0 divide-y divide-line-soft border-b border-line-soft"
    >
      {lines
        .sort((one, other) => (one.at < other.at ? 1 : one.at > other.at ? -1 : 0))
        .map(({ node }) => node)}
    </ol>
  );
}

function GapLine({ gap: { clusters, kinds, from, to, cause } }: { gap: Gap }) {
  const where = clusters.length > 2 ? countOf(clusters.length, 'cluster') : clusters.join(' and ');
  const served = useKinds();
  const names = kinds?.map((id) => served.find((one) => one.id === id)?.kind ?? id);
  return (
    <li
      title={clusters.join(', ')}
      className="hatched flex min-h-8 items-center gap-2 px-4 py-1 text-muted"
    >
      <EyeOff />
      <span className="min-w-0 wrap-anywhere">
        <strong className="font-medium text-ink">Gap</strong> in {where}, {formatSpan(from, to)}:{' '}
        {names ? `${names.join(', ')} ${cause}` : cause}
      </span>
    </li>
  );
}
