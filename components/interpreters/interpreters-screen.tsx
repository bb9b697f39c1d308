'use client';

import clsx from 'clsx';
import { Braces, Database, Network, Plus, SearchX, Trash2, X } from 'lucide-react';
import Link from 'next/link';
import { parseAsString, parseAsStringLiteral, useQueryState, useQueryStates } from 'nuqs';
import { useDeferredValue, type ReactNode } from 'react';
import { useTopic, useConnectionStatus } from '@/components/data/use-stream';
import { NoData } from '@/components/fleet/no-data';
import { ShardNotice } from '@/components/fleet/shard-notice';
import { useScope } from '@/components/fleet/use-scope';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { Button, buttonClass, IconButton } from '@/components/ui/button';
import { countOf, includesText } from '@/components/ui/format';
import { CountFilter } from '@/components/ui/inputs/count-filter';
import { Notice } from '@/components/ui/notice';
import { ScreenBar, ScreenFilter } from '@/components/ui/screen-bar';
import { StateMessage } from '@/components/ui/state-message';
import type { InterpreterInfo, InterpreterList } from '@/lib/api/features/interpreters';
import { DraftMark } from './draft-mark';
import { EvaluationNotice } from './evaluation-notice';
import { HomeNotices } from './home-notices';
import { workbenchHref } from './links';
import { ListActions } from './list-actions';
import { PURPOSE_TEXTS } from './purposes';
import { needsAttention } from './rule-problem';
import { RuleTable } from './rule-table';

const VIEW_TITLES = { all: 'All', trouble: 'Needs attention', unruled: 'No rule yet' };

type ViewId = keyof typeof VIEW_TITLES;

const VIEW_IDS = Object.keys(VIEW_TITLES) as ViewId[];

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
          They appear once the initial list has completed.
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
        Stored in {hub === null ? 'the embedded database' : `the hub ${hub}`}
      </span>
    </p>
  );
}

/** Offers to restore a rule that was just deleted, and so is no longer in the list. */
function DeletedNotice({ rules }: { rules: InterpreterInfo[] }): ReactNode {
  const [scope] = useScope();
  const [rule, setRule] = useQueryState('deleted');
  if (!rule || rules.some(({ name }) => name === rule)) return null;
  const action = (
    <>
      <Link href={workbenchHref({ rule }, scope)} prefetch={false} className={buttonClass()}>
        Restore…
      </Link>
      <IconButton icon={X} label="Dismiss" onClick={() => void setRule(null)} />
    </>
  );
  return (
    <Notice icon={Trash2} action={action}>
      <strong className="font-semibold">{rule}</strong> was deleted.
    </Notice>
  );
}

type ListView = Pick<InterpreterList, 'items' | 'unruled'>;

/** Returns the contents of each view. An item must match every word of the filter. */
function viewsOf(list: ListView | undefined, filter: string): Record<ViewId, ListView> {
  const words = filter.split(/\s+/);
  const matches = (...texts: string[]) =>
    words.every((word) => includesText(texts.join('\n'), word));
  const items = (list?.items ?? []).filter(({ name, target, kinds, operations }) => {
    const titles = operations.map((operation) => PURPOSE_TEXTS[operation].title);
    return matches(name, target.apiVersion, target.kind, ...kinds, ...operations, ...titles);
  });
  const unruled = (list?.unruled ?? []).filter(({ kind, target }) =>
    matches(kind, target.apiVersion, target.kind),
  );
  return {
    all: { items, unruled },
    trouble: { items: items.filter(needsAttention), unruled: [] },
    unruled: { items: [], unruled },
  };
}

function UnruledKinds({ kinds }: { kinds: InterpreterList['unruled'] }): ReactNode {
  const [scope] = useScope();
  return (
    <section aria-label="Kinds with no rule yet" className="px-4 py-5">
      <h2 className="font-semibold">Kinds with no rule yet</h2>
      <p className="text-muted">Their health is known only if they use the standard conditions.</p>
      <ul className="mt-3 grid grid-cols-[repeat(auto-fill,minmax(20rem,1fr))] gap-2">
        {kinds.map(({ kind, target, clusters }) => (
          <li key={`${kind} ${target.apiVersion}`}>
            <Link
              href={workbenchHref({ target }, scope)}
              prefetch={false}
              className="flex items-center gap-3 rounded-lg border px-3 py-2 hover:border-line-strong hover:bg-panel"
            >
              <span className="min-w-0 flex-1">
                <span className="flex items-center gap-2 font-medium">
                  <span className="truncate">{target.kind}</span>
                  <DraftMark origin={target} />
                </span>
                <span className="block truncate text-xs text-faint">
                  {target.apiVersion} · {countOf(clusters, 'cluster')}
                </span>
              </span>
              <span className="flex shrink-0 items-center gap-1 text-accent">
                <Plus />
                Write a rule
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
