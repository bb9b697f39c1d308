import { useQueryStates } from 'nuqs';
import { useMemo } from 'react';
import { useTopic } from '@/components/data/use-stream';
import { GROUP_PARSERS, type GroupLayout, UNGROUPED } from '@/components/resources/table-url';
import { worseOf } from '@/components/resources/use-paused-window';
import type { ResourceView } from '@/components/resources/use-resource-view';
import { type Steady, useSteady } from '@/components/resources/use-steady';
import type { Groups, GroupsRequest } from '@/lib/api/features/groups';

/** How a table is grouped. Without any key in `by` it is not. */
export interface Grouping {
  by: string[];
  sum: string[];
  /** The sum that orders the groups and that a pivot or a chart shows, or '' for their count. */
  largest: string;
  layout: GroupLayout;
}

export type ChangeGrouping = (change: Partial<Grouping>) => void;

/** The grouping in the URL. */
export function useGrouping(): [Grouping, ChangeGrouping] {
  const [{ by, sum, largest, layout }, setUrl] = useQueryStates(GROUP_PARSERS, { history: 'push' });
  const grouping: Grouping = {
    by,
    sum,
    largest: sum.includes(largest) ? largest : '',
    layout: layout === 'pivot' && by.length < 2 ? 'list' : layout,
  };
  return [grouping, (change) => void setUrl(change.by?.length === 0 ? UNGROUPED : change)];
}

type Request = Pick<
  GroupsRequest,
  'kind' | 'q' | 'cluster' | 'namespace' | 'by' | 'sum' | 'largest'
>;

export interface LiveGroups extends Steady<Groups> {
  request: Request;
}

const useGroupsTopic = (request: Request | null) => useTopic('groups', request);

/** The groups of the table's rows. When paused they keep their numbers, and their coverage stays live. */
export function useGroups(
  view: ResourceView,
  { by, sum, largest }: Grouping,
  paused: boolean,
): LiveGroups {
  const { kind, q, cluster, namespace } = view.request;
  const request = { kind, q, cluster, namespace, by, sum, largest };
  const isGrouped = by.length > 0;
  const { value: latest, ...state } = useSteady(useGroupsTopic, isGrouped ? request : null, paused);
  const now = paused ? view.window?.coverage : undefined;
  const isCleared = !isGrouped || (paused && view.hasLostAccess);
  const value = useMemo(() => {
    if (!latest || isCleared) return undefined;
    return now ? { ...latest, coverage: worseOf(latest.coverage, now) } : latest;
  }, [latest, isCleared, now]);
  return { ...state, value, request };
}
