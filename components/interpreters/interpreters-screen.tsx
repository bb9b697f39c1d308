'use client';

import clsx from 'clsx';
import { Braces, Database, Network, SearchX } from 'lucide-react';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { type ReactNode, useDeferredValue } from 'react';
import { useTopic, useConnectionStatus } from '@/components/data/use-stream';
import { ShardNotice } from '@/components/fleet/shard-notice';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { Button } from '@/components/ui/button';
import { CountFilter } from '@/components/ui/count-filter';
import { NoData } from '@/components/ui/no-feed';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import type { InterpreterInfo } from '@/lib/api/features/interpreters';
import { DeletedNotice } from './deleted-notice';
import { HomeNotices } from './home-notices';
import { EvaluationNotice } from './judging-notice';
import { ListActions } from './list-actions';
import { VIEW_IDS, VIEW_TITLES, viewsOf } from './list-views';
import { RuleTable } from './rule-table';
import { UnruledKinds } from './unruled-kinds';

const PARSERS = {
  filter: parseAsString.withDefault(''),
  show: parseAsStringLiteral(VIEW_IDS).withDefault('all'),
};

export function InterpretersScreen(): ReactNode {
  const subscription = useTopic('interpreters', {});
  const { phase } = useConnectionStatus();
  const [url, setUrl] = useQueryStates(PARSERS);

  const list = useDeferredValue(subscription.value);
  const views = viewsOf(list, useDeferredValue(url.filter));
  const { items, unruled } = views[url.show];

  function content() {
    if (!list) return <NoData noun="rules" cause={subscription.failure?.message} />;
    if (!list.home.synced) {
      return (
        <StateMessage icon={Braces} title="Waiting for the rules">
          They appear once a whole list of them has been read.
        </StateMessage>
      );
    }
    const isUnfiltered = url.show === 'all' && url.filter === '';
    if (!isUnfiltered && items.length + unruled.length === 0) {
      const showAll = <Button onClick={() => void setUrl(null)}>Show everything</Button>;
      return <StateMessage icon={SearchX} title="Nothing matches" actions={showAll} />;
    }
    return (
      <>
        {isUnfiltered && items.length === 0 && (
          <div className={clsx('flex min-h-72', unruled.length > 0 ? 'border-b' : 'flex-1')}>
            <StateMessage icon={Braces} title="No rules yet">
              A rule says in Lua what a kind means: its health, replicas and dependencies. Write
              one, or import those that you have for Karmada or Argo CD.
            </StateMessage>
          </div>
        )}
        <div>
          {items.length > 0 && <RuleTable rules={inUseFirst(items)} />}
          {unruled.length > 0 && <UnruledKinds kinds={unruled} />}
        </div>
      </>
    );
  }

  return (
    <>
      <ScreenBar title="Interpreters">
        <ScreenFilter
          label="Filter by name, target or operation"
          value={url.filter}
          onChange={(filter) => void setUrl({ filter })}
        />
        <div className="flex gap-1">
          <ListActions list={list} />
        </div>
        <div className="-ml-2 flex w-full items-center">
          <CountFilter
            label="Show"
            choices={VIEW_IDS.map((id) => ({
              id,
              title: VIEW_TITLES[id],
              count: list && views[id][id === 'unruled' ? 'unruled' : 'items'].length,
            }))}
            value={url.show}
            onChange={(show) => void setUrl({ show }, { history: 'push' })}
          />
          {list && <HomeName hub={list.home.hub} />}
        </div>
      </ScreenBar>
      {list && <HomeNotices home={list.home} />}
      {list && <DeletedNotice rules={list.items} />}
      <div
        className={clsx(
          'flex min-h-0 flex-1 flex-col overflow-auto',
          phase !== 'open' && 'not-current',
        )}
      >
        {content()}
      </div>
      {list && <EvaluationNotice judging={list.judging} />}
      {list && <UncachedNotice clusters={list.uncached} />}
      <ShardNotice shards={list?.shards} />
    </>
  );
}

/** Rules in use come first, because an imported library has hundreds and a fleet uses a few. */
function inUseFirst(rules: InterpreterInfo[]): InterpreterInfo[] {
  const isIdle = ({ kinds, problem }: InterpreterInfo): number =>
    Number(!problem && kinds.length === 0);
  return rules.toSorted((left, right) => isIdle(left) - isIdle(right));
}

function HomeName({ hub }: { hub: string | null }) {
  return (
    <p className="ml-auto flex min-w-0 items-center gap-1.5 pl-4 text-muted max-sm:hidden">
      {hub === null ? <Database /> : <Network />}
      <span className="truncate">
        Kept in {hub === null ? 'the embedded database' : `the hub ${hub}`}
      </span>
    </p>
  );
}
