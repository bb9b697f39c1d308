import clsx from 'clsx';
import { X } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { lazy, Suspense, type ReactNode } from 'react';
import { ObjectActions } from '@/components/actions/object-actions';
import { useConnectionStatus } from '@/components/data/use-stream';
import { ObjectTools } from '@/components/dock/object-tools';
import { ClusterName } from '@/components/fleet/cluster-name';
import { findKind, useKinds } from '@/components/fleet/kinds';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { Loading } from '@/components/ui/state-message';
import { isCurrent } from '@/lib/api/coverage';
import { CHARTED_KINDS } from '@/lib/api/values/charts';
import type { KubeObject } from '@/lib/kube/object';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';
import { EventsTab, useObjectEvents } from './events-tab';
import { MissingObject, ObjectNotices } from './object-notices';
import { conditionsOf } from './object-parts';
import { SummaryTab } from './summary-tab';
import { useLiveObject, type LiveObject, type Target } from './use-live-object';
import { type Tab, TABS, useDrawerTab } from './use-open-object';

// A table is often opened without its drawer, so these load when they are first shown.
const ConditionsTab = lazy(() => import('./conditions-tab'));
const GraphTab = lazy(() => import('@/components/graph/graph-tab'));
const HistoryTab = lazy(() => import('@/components/changes/history-tab'));
const LogsTab = lazy(() => import('@/components/logs/logs-tab'));
const UsageTab = lazy(() => import('./usage-tab'));
const YamlTab = lazy(() => import('./yaml-tab'));

interface Props {
  target: Target;
  kindName: string;
  onClose: () => void;
}

interface Panel {
  title: string;
  count?: number;
  render: (object: KubeObject) => ReactNode;
}

/** Shows one object and keeps it up to date. Give it a new `key` for each object. */
export function Drawer({ target, kindName, onClose }: Props): ReactNode {
  const live = useLiveObject(target);
  const { object, row, columns, cluster, error } = live;
  const events = useObjectEvents(target.cluster, object);
  const kind = findKind(useKinds(), target.kind)?.id ?? target.kind;
  const hasLogs = useHasApiServer()(target.cluster) && PODS_AND_WORKLOADS.includes(kind);
  const isOffered: Partial<Record<Tab, boolean>> = {
    logs: hasLogs,
    usage: CHARTED_KINDS.includes(kind),
  };
  const tabs = TABS.filter((id) => isOffered[id] ?? true);
  const [asked, setTab] = useDrawerTab();
  const tab = tabs.includes(asked) ? asked : 'summary';
  const { phase } = useConnectionStatus();
  const isOld = phase !== 'open' || error || (cluster && !isCurrent(cluster.state));
  // The row's cells come first in the summary, and would push the rest down if they arrived late.
  const isSummaryAwaited = live.isRowAwaited && (phase === 'open' || phase === 'connecting');

  useHotkeys({
    close: onClose,
    tab: (digit) => setTab(tabs[Number(digit) - 1] ?? tab),
    yaml: () => setTab('yaml'),
    logs: () => hasLogs && setTab('logs'),
  });

  const panels: Record<Tab, Panel> = {
    summary: {
      title: 'Summary',
      render: (shown) =>
        isSummaryAwaited ? (
          <Loading title="Loading the object" />
        ) : (
          <div className={clsx(isOld && 'not-current')}>
            <SummaryTab target={{ ...target, kind }} object={shown} row={row} columns={columns} />
          </div>
        ),
    },
    conditions: {
      title: 'Conditions',
      count: object && conditionsOf(object).length,
      render: (shown) => <ConditionsTab object={shown} />,
    },
    yaml: { title: 'YAML', render: (shown) => <YamlTab target={target} object={shown} /> },
    events: {
      title: 'Events',
      count: events.value?.total,
      render: () => <EventsTab events={events} />,
    },
    history: { title: 'History', render: () => <HistoryTab target={target} /> },
    graph: { title: 'Graph', render: () => <GraphTab target={target} /> },
    logs: { title: 'Logs', render: () => <LogsTab target={{ ...target, kind }} /> },
    usage: {
      title: 'Usage',
      render: ({ metadata }) => <UsageTab key={metadata.uid} target={{ ...target, kind }} />,
    },
  };

  return (
    <aside
      aria-label={`${kindName} ${target.name}`}
      className="z-20 flex w-[clamp(30rem,35vw,44rem)] max-w-full shrink-0 flex-col border-l bg-canvas max-lg:absolute max-lg:inset-y-0 max-lg:right-0 max-lg:shadow-float"
    >
      <DrawerHeader target={target} live={live} kindName={kindName} onClose={onClose} />
      <Tabs.Root
        value={tab}
        onValueChange={(next) => setTab(next as Tab)}
        className="flex min-h-0 flex-1 flex-col"
      >
        <Tabs.List
          aria-label="Views of the object"
          className="mt-1.5 flex shrink-0 overflow-x-auto px-[11px] pb-px shadow-[inset_0_-1px_var(--line)] *:shrink-0 *:px-[5px] max-sm:flex-wrap"
        >
          {tabs.map((id, index) => (
            <Tabs.Trigger key={id} value={id} aria-keyshortcuts={String(index + 1)} className="tab">
              {panels[id].title}
              {Boolean(panels[id].count) && (
                <span className="text-xs font-normal text-faint tabular-nums">
                  {panels[id].count}
                </span>
              )}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {object && <ObjectNotices live={live} />}
        <Tabs.Content
          key={tab}
          value={tab}
          className="flex min-h-0 flex-1 flex-col overflow-y-auto"
        >
          <Suspense fallback={<Loading title="Loading" />}>
            {object ? panels[tab].render(object) : <MissingObject live={live} />}
          </Suspense>
        </Tabs.Content>
      </Tabs.Root>
    </aside>
  );
}

interface DrawerHeaderProps {
  target: Target;
  live: LiveObject;
  kindName: string;
  onClose: () => void;
}

function DrawerHeader({ target, live, kindName, onClose }: DrawerHeaderProps): ReactNode {
  return (
    <div className="pt-2.5 pr-2 pl-4">
      <div className="flex items-start gap-0.5">
        <h2
          title={target.name}
          className="line-clamp-3 min-w-0 flex-1 pt-[3px] text-base font-semibold wrap-anywhere"
        >
          {target.name}
        </h2>
        <CopyButton text={target.name} label="Copy the name" />
        {live.object && <ObjectTools target={target} object={live.object} />}
        {live.object && <ObjectActions target={target} object={live.object} />}
        <IconButton icon={X} label="Close" onClick={onClose} />
      </div>
      <p className="flex items-center gap-2 pr-2 text-muted">
        <span className="shrink-0">{kindName} in</span>
        <ClusterName name={target.cluster} />
        {target.namespace && (
          <span className="max-w-1/2 shrink-0 truncate">/ {target.namespace}</span>
        )}
      </p>
    </div>
  );
}
