import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useKinds } from '@/components/fleet/kinds';
import { useExpanded } from '@/components/hooks/use-expanded';
import { countOf, formatSpan } from '@/components/ui/format';
import { type LineProps, VirtualLines } from '@/components/ui/virtual-lines';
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
      const draw = (line: LineProps) => (
        <ChangeLine
          line={line}
          change={change}
          alike={alike}
          isNarrow={isNarrow}
          open={open.includes(key)}
          onToggle={() => toggle(key)}
        />
      );
      return { at: change.at, key, draw };
    }),
    ...gaps
      .map((gap, index) => ({
        at: gap.to ?? '9999',
        key: `gap ${index}`,
        draw: (line: LineProps) => <GapLine gap={gap} line={line} />,
      }))
      .filter(({ at }) => (isFirstPage || at <= newest) && (isLastPage || at >= oldest)),
  ].sort((one, other) => (one.at < other.at ? 1 : one.at > other.at ? -1 : 0));
  return (
    <VirtualLines
      as="ol"
      items={lines}
      keyOf={({ key }) => key}
      lineHeight={33}
      aria-label="Changes"
      className="shrink-0 divide-y divide-line-soft border-b border-line-soft"
    >
      {({ draw }, line) => draw(line)}
    </VirtualLines>
  );
}

function GapLine({ gap, line }: { gap: Gap; line: LineProps }) {
  const { clusters, kinds, from, to, cause } = gap;
  const where = clusters.length > 2 ? countOf(clusters.length, 'cluster') : clusters.join(' and ');
  const served = useKinds();
  const names = kinds?.map((id) => served.find((one) => one.id === id)?.kind ?? id);
  return (
    <li
      {...line}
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
