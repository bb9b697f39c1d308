import clsx from 'clsx';
import { CircleHelp, KeyRound, OctagonAlert } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { useQueryStates } from 'nuqs';
import { type MouseEvent, type ReactNode, type RefObject, useMemo } from 'react';
import { decidingKey, subjectOf } from '@/components/fleet/key-coverage';
import { moveFrom } from '@/components/frame/navigation-keys';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { withTerms } from '@/components/query/terms';
import { GROUP_PARSERS, QUERY_PARSERS, UNGROUPED } from '@/components/resources/table-url';
import { stalenessByCluster } from '@/components/table/rows';
import { Button } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Kbd } from '@/components/ui/kbd';
import { Loading, StateMessage } from '@/components/ui/state-message';
import type { Groups } from '@/lib/api/features/groups';
import type { Column } from '@/lib/api/window';
import { termFor } from '@/lib/formats/query-syntax';
import { GroupBar } from './group-bar';
import { GroupChart } from './group-chart';
import { GroupList } from './group-list';
import type { LayoutProps } from './group-parts';
import { GroupPivot } from './group-pivot';
import type { ChangeGrouping, Grouping, LiveGroups } from './use-groups';

interface Props {
  scroller: RefObject<HTMLDivElement | null>;
  available: Column[];
  grouping: Grouping;
  onChange: ChangeGrouping;
  groups: LiveGroups;
  /** When the page stopped being live, or ''. */
  lostAt: string;
  /** True if the groups are about to be replaced, or belong to an earlier query. */
  outdated: boolean;
  hasLostAccess: boolean;
  /** What the table says when no row matches. */
  empty: (answer: Groups) => ReactNode;
}

const PARSERS = { ...QUERY_PARSERS, ...GROUP_PARSERS };

/** Links lead to the table of a group's rows. Following one is a step in the history. */
function useRowLinks(q: string): LayoutProps['linkTo'] {
  const [, setUrl] = useQueryStates(PARSERS, { history: 'push' });
  const search = new URLSearchParams(useSearchParams());
  for (const name of Object.keys(UNGROUPED)) search.delete(name);
  return (keys, values) => {
    const narrowed = withTerms(
      q,
      keys.map(({ id }, index) => termFor(id, values[index] ?? null)),
    );
    search.set('q', narrowed);
    function onClick(event: MouseEvent) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      void setUrl({ ...UNGROUPED, q: narrowed });
    }
    return { href: `?${search}`, onClick };
  };
}

export default function GroupsView(props: Props): ReactNode {
  const { available, grouping, onChange, groups } = props;
  const { value: answer, failure, request } = groups;

  function content() {
    if (props.hasLostAccess) {
      return (
        <StateMessage icon={KeyRound} title="The paused groups were cleared">
          They counted objects that you may no longer list. Resume to see the others.
        </StateMessage>
      );
    }
    // The query box reports a mistake in the query.
    if (failure && !(answer && props.outdated)) {
      const ungroup = <Button onClick={() => onChange({ by: [] })}>Do not group</Button>;
      return (
        <StateMessage icon={OctagonAlert} title="These groups cannot be shown" actions={ungroup}>
          {failure.message}
        </StateMessage>
      );
    }
    if (!answer) return <Loading title="Loading the groups" />;
    if (answer.groups.length > 0) return <GroupLines {...props} answer={answer} />;
    if (answer.total === 0) return props.empty(answer);
    const awaited = decidingKey(answer.coverage);
    if (awaited) return <Loading title={`Reading ${subjectOf(awaited)}`} />;
    return (
      <StateMessage icon={CircleHelp} title="The groups are not known">
        The values to group by are missing for {countOf(answer.unknown, 'matching object')}.
      </StateMessage>
    );
  }

  const columns = [...available, ...(answer?.by ?? []), ...(answer?.sum ?? [])];
  return (
    <>
      <GroupBar kind={request.kind} columns={columns} grouping={grouping} onChange={onChange} />
      {content()}
    </>
  );
}

function GroupLines(props: Props & { answer: Groups }) {
  const { scroller, answer, grouping, onChange, groups, lostAt, outdated } = props;
  const linkTo = useRowLinks(groups.request.q);
  const stale = useMemo(
    () => stalenessByCluster(answer.coverage, lostAt),
    [answer.coverage, lostAt],
  );
  useHotkeys({
    step: (stroke, target) => moveFrom(target, stroke === 'ArrowDown' ? 1 : -1),
  });
  const measure = answer.sum.find(({ id }) => id === grouping.largest);
  const shared = { answer, measure, linkTo, stale };
  return (
    <>
      <div
        // Another grouping starts at the top.
        key={JSON.stringify([answer.by, grouping.layout, measure?.id])}
        ref={scroller}
        role="region"
        aria-label="Grouped rows"
        tabIndex={0}
        className={clsx(
          'relative min-h-0 flex-1 overflow-auto overscroll-none outline-none',
          (outdated || lostAt) && 'not-current',
        )}
      >
        {grouping.layout === 'chart' ? (
          <GroupChart {...shared} />
        ) : grouping.layout === 'pivot' && answer.by.length > 1 ? (
          <GroupPivot {...shared} />
        ) : (
          <GroupList {...shared} onOrder={(largest) => onChange({ largest })} />
        )}
      </div>
      <GroupsFooter answer={answer} isPivot={grouping.layout === 'pivot'} />
    </>
  );
}

const HINTS = [
  ['j k', 'Move'],
  ['Enter', 'Open its rows'],
  ['b', 'Group'],
];

function GroupsFooter({ answer, isPivot }: { answer: Groups; isPivot: boolean }) {
  const { groups, total, unknown, rest } = answer;
  const counted = groups.reduce((sum, { count }) => sum + count, rest.count);
  const remarks = [
    rest.groups > 0 &&
      `The largest ${formatCount(groups.length)} are shown. The other ${formatCount(rest.groups)} count ${countOf(rest.count, 'object')}.`,
    rest.groups > 0 && isPivot && 'An empty cell may be one of those.',
    unknown > 0 && `${countOf(unknown, 'object')} left out, as a value to group by is not known.`,
    counted > total - unknown && 'An object with several values counts in each of their groups.',
    groups.some(({ missing, count }) => Object.values(missing).some((left) => left < count)) &&
      '* Some of the group’s objects have no value to add.',
  ].filter(Boolean);
  return (
    <div className="order-last flex min-h-8 shrink-0 items-center gap-4 border-t px-4 py-1 text-xs text-faint">
      <p className="flex-1 tabular-nums">
        {countOf(total, 'object')} in {countOf(groups.length + rest.groups, 'group')}.{' '}
        <span className="text-muted">{remarks.join(' ')}</span>
      </p>
      {HINTS.map(([keys, action]) => (
        <span key={keys} className="flex shrink-0 items-center gap-1.5 @max-3xl:hidden">
          <Kbd>{keys}</Kbd>
          {action}
        </span>
      ))}
    </div>
  );
}
